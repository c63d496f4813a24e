// Pieces that several views share.

import { h, wrapMatches } from "./dom.js";
import { clusterName, colour, counted, number, percent } from "./format.js";
import { address, here } from "./router.js";

export const PAGE_SIZE = 25;

export const notice = (title, ...body) => h("section.card.notice", h("h1", title), body);
export const bar = (share) => h("span.bar", { style: { width: `${100 * share}%` } });
export const dot = (cluster) => h(`span.dot.${colour(cluster)}`);
export const button = (label, onclick) => h("button", { type: "button", onclick }, label);

export function card(title, tools, ...body) {
  return h("section.card", h("header", h("h2", title), tools), body);
}

/** The top of a view. `facts` are joined into one line. */
export function heading(page, title, facts, ...actions) {
  page.title ||= title;
  const line = facts.filter(Boolean).map((fact, at) => [at > 0 && " · ", fact]);
  return h("header.heading", h("", h("h1", { dir: "auto" }, title), h("p.muted", line)), h(".actions", actions));
}

/** `options` are pairs of a value and its name. */
export function select(label, options, chosen, onchange) {
  const option = ([value, name]) => h("option", { value, selected: String(value) === String(chosen) }, name);
  return h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, options.map(option));
}

/** Links that set one parameter. The first choice is the default. */
export function choices(page, parameter, names, also = {}) {
  const link = ([value, name], at) => {
    const isChosen = (page.parameters[parameter] ?? value.repeat(at === 0)) === value;
    const href = here({ [parameter]: at === 0 ? null : value, ...also });
    return h("a", { href, "aria-current": isChosen && "true", "aria-label": name }, name);
  };
  return h(".choices", Object.entries(names).map(link));
}

export function runName(run) {
  const kind = { within: "gathered", edit: "edited" }[run.Kind];
  return `${run.Name ?? `Run ${run.Run}`}${kind && !run.Name ? `, ${kind}` : ""}`;
}

export function clusterLink(page, number) {
  const cluster = page.clusters.get(number);
  return cluster && h("a.tag", { href: page.link(`/cluster/${number}`) }, dot(number), h("span", clusterName(cluster)));
}

/** What a gathered run chose from its parent. */
function gathered(run) {
  const { clusters, search, where } = JSON.parse(run.Selection ?? "{}");
  const chosen = run.Gathered && (clusters.length > 3 ? counted(clusters.length, "cluster") : run.Gathered);
  return [chosen, search && `“${search}”`, where].filter(Boolean).join(", ") || runName(run);
}

/** The steps of scatter/gather that led to the page's run. An edit stays at its parent's step. */
export function steps(page) {
  const found = [];
  for (let run = page.run, newest = run; run; run = page.findRun(run.Parent)) {
    const isGathered = run.Kind === "within";
    if (!isGathered && page.findRun(run.Parent)) continue;
    found.unshift({ run: newest, name: isGathered ? gathered(run) : (newest.GivenName ?? run.Corpus) });
    newest = page.findRun(run.Parent);
  }
  return found;
}

/** The way back: through the steps of scatter/gather, then `more`. */
export function trail(page, ...more) {
  const links = steps(page).map(({ run, name }) => h("a", { href: address("/", { run: run.Run }) }, name));
  return h(
    "nav.trail",
    { "aria-label": "Trail" },
    h(
      "ol",
      [...links, ...more].filter(Boolean).map((link) => h("li", link)),
    ),
  );
}

/** A pattern for rows of Text and Spellings. Scripts without spaces have no word boundaries to match. */
export function wordPattern(words) {
  const spellings = words.flatMap(({ Text, Spellings }) => [Text, ...Object.keys(JSON.parse(Spellings ?? "0"))]);
  const whole = (word) => {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "[\\s-]+");
    const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word);
    return unspaced ? escaped : `(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`;
  };
  const longestFirst = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map(whole).join("|") || "(?!)", "giu");
}

export const marked = (text, pattern) => (pattern ? wrapMatches(text, pattern, ([word]) => h("mark", word)) : text);

/** One document in a list. `before` and `facts` are the caller's own. */
export function documentRow(page, row, pattern, before, ...facts) {
  const text = row.Text?.trim() ? marked(row.Text, pattern) : h("span.muted", "(no text)");
  const link = h("a.text", { href: page.link(`/document/${row.Doc}`), dir: "auto" }, text);
  return h("li", before, h("", link, h("p.facts", h("span.name", row.Name), facts)));
}

export const pageNumber = (page) => Math.max(1, Number.parseInt(page.parameters.page) || 1);

export function pager(page, total) {
  const at = pageNumber(page);
  const toTop = (event) => event.target.closest(".card").scrollIntoView();
  const link = (name, to) => h("a.button", { href: here({ page: to }), "aria-label": name, onclick: toTop }, name);
  const range = `${number((at - 1) * PAGE_SIZE + 1)}–${number(Math.min(at * PAGE_SIZE, total))} of ${number(total)}`;
  const links = [at > 1 && link("Previous", at - 1), at * PAGE_SIZE < total && link("Next", at + 1)];
  return total > PAGE_SIZE && h("footer", h("span.muted", range), h(".actions", links));
}

export const countAndShare = (count, whole) => [
  h("span.count", number(count)),
  h("span.share", percent(count / whole)),
];

/** Check boxes, and a bar of actions that shows while any is ticked. `actions` takes the ticked values. */
export function selection(noun, actions, onchange = () => {}) {
  const boxes = new Map();
  const tray = h(".tray", { hidden: true, role: "group", "aria-label": "Selection" });
  const update = () => {
    const chosen = [...boxes.keys()].filter((value) => boxes.get(value).checked);
    const clear = () => update(boxes.forEach((box) => (box.checked = false)));
    tray.hidden = chosen.length === 0;
    const offered = actions(chosen).filter(Boolean);
    tray.replaceChildren(
      h("b", counted(chosen.length, noun)),
      ...offered,
      h("button.quiet", { onclick: clear }, "Clear"),
    );
    onchange(chosen);
  };
  const box = (value, name) =>
    boxes.set(value, h("input", { type: "checkbox", "aria-label": `Select ${name}`, onchange: update })).get(value);
  return { box, tray };
}
