// Picks the view for an address, and draws the frame around it.

import { takeToken } from "./api.js";
import { h, isTyping, put } from "./dom.js";
import { counted, sentence } from "./format.js";
import { Page } from "./page.js";
import { notice, runName, select } from "./parts.js";
import { address, go, route } from "./router.js";
import { clusterView, leftOutView } from "./views/cluster.js";
import { documentView } from "./views/document.js";
import { lessonView } from "./views/lesson.js";
import { overview } from "./views/overview.js";
import { queryView } from "./views/query.js";
import { runsView } from "./views/runs.js";
import { searchView } from "./views/search.js";
import { compareView, labelsView } from "./views/tables.js";

const withRun = (view) => (page, id) => (page.run ? view(page, id) : noRun());

const VIEWS = new Map([
  ["", withRun(overview)],
  ["cluster", withRun(clusterView)],
  ["left-out", withRun(leftOutView)],
  ["document", documentView],
  ["search", searchView],
  ["labels", withRun(labelsView)],
  ["runs", withRun(runsView)],
  ["compare", withRun(compareView)],
  ["lesson", lessonView],
  ["sql", queryView],
]);
const TABS = { "/": "Clusters", "/labels": "Labels", "/runs": "Runs", "/lesson": "Lesson", "/sql": "SQL" };

const main = document.getElementById("view");
let latest;

function noRun() {
  return notice(
    "No clusters yet",
    h("p", "Cluster some documents, then load this page again:"),
    h("pre.code", "docword cluster tickets.csv\ndocword cluster app.db --query 'SELECT id, body FROM tickets'"),
    h("p", "The ", h("a", { href: "/lesson" }, "lesson"), " needs no documents."),
  );
}

async function content(page) {
  const [, name, id] = location.pathname.split("/");
  try {
    await page.load();
    if (!VIEWS.has(name)) throw new Error("there is no such page");
    if (page.parameters.run && !page.run)
      throw new Error(`there is no run ${page.parameters.run}; it may have been dropped`);
    return await VIEWS.get(name)(page, id && decodeURIComponent(id));
  } catch (error) {
    const home = page.about && h("a.button", { href: "/" }, "Go to the clusters");
    return notice("This page cannot be shown", h("p", sentence(error.message)), home);
  }
}

function header(page) {
  const search = (event) => {
    event.preventDefault();
    go(page.link("/search", { q: event.target.elements.q.value, mode: page.parameters.mode }));
  };
  const tab = ([path, name]) =>
    h("a", { href: page.link(path), "aria-current": path === location.pathname && "page" }, name);
  const isOneCorpus = page.runs.every((run) => run.Corpus === page.runs[0].Corpus);
  const about = (run) => (isOneCorpus ? counted(run.Clusters, "cluster") : run.Corpus);
  const runs = page.runs.map((run) => [run.Run, `${runName(run)} · ${about(run)}`]);
  const showRun = (run) => go(address(location.pathname in TABS ? location.pathname : "/", { run }));
  return [
    h("a.brand", { href: "/" }, h("img", { src: "/assets/icon.svg", alt: "" }), "docword"),
    h("nav", { "aria-label": "Views" }, Object.entries(TABS).map(tab)),
    h(
      "form",
      { role: "search", onsubmit: search },
      h("input", {
        type: "search",
        name: "q",
        placeholder: "Search",
        "aria-label": "Search",
        value: page.parameters.q,
      }),
      h("kbd", { "aria-hidden": "true" }, "/"),
    ),
    runs.length > 1 && select("Run", runs, page.run?.Run, showRun),
    h("button.quiet", { "aria-label": "Switch between light and dark", onclick: switchTheme }, h("span.theme")),
  ];
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (localStorage.getItem("theme") || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", other === system ? "" : other);
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

async function show(samePage) {
  const isFirst = !latest;
  latest?.leave();
  const page = (latest = new Page());
  main.setAttribute("aria-busy", "true");
  const nodes = await content(page);
  if (page !== latest) return;

  const focused = samePage && document.activeElement.getAttribute("aria-label");
  const staysPut = samePage && main.dataset.run === String(page.run?.Run);
  const scroll = history.state?.scroll ?? (staysPut ? scrollY : 0);
  put(document.getElementById("top"), header(page));
  put(main, nodes, page.title && page.showsSql && h("details.sql", h("summary", "The SQL behind this view"), page.sql));
  main.removeAttribute("aria-busy");
  main.dataset.run = page.run?.Run;
  document.title = [page.title, page.about?.file, "docword"].filter(Boolean).join(" · ");
  scrollTo(0, scroll);
  // A control that changed the address keeps the focus, though it has been drawn again.
  const control = focused && document.querySelector(`[aria-label="${CSS.escape(focused)}"]`);
  if (!isFirst) (control || main).focus({ preventScroll: true });
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || isTyping(event)) return;
  event.preventDefault();
  document.querySelector("[type=search]").select();
});
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  main.focus();
});
applyTheme();
await takeToken();
route(show);
