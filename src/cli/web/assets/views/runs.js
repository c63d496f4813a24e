// Every run, and the curve of the latest sweep over k.

import { h, svg } from "../dom.js";
import { cell, counted, methodName, number } from "../format.js";
import { button, card, heading, runName } from "../parts.js";
import { address, go, here } from "../router.js";
import { ask, edit, field } from "../work.js";

const MEASURES = ["Silhouette", "Coherence", "NMI", "Purity"];

export async function runsView(page) {
  const corpus = page.run.Corpus;
  const [points] = await page.read("Sweep", { corpus });
  const curves = MEASURES.map((measure) =>
    curve(
      measure,
      points.filter((point) => point[measure] !== null),
    ),
  );
  const about = points.length
    ? [
        h(".curves", curves),
        h("p.caption", `${methodName(points[0].Method)} on ${corpus}. Higher is better; a ring marks the best k.`),
      ]
    : h("p.waiting", "A sweep clusters with each k of a range, and draws how well each fits. There has been none yet.");
  const heads = ["Run", "Corpus", "Made by", "Clusters", "Documents", "When", ""];
  const head = (name, at) => h(at === 3 || at === 4 ? "th.count" : "th", name);
  return [
    heading(page, "Runs", [counted(page.runs.length, "run"), "an edit or a gather makes a new one, and keeps the old"]),
    h(
      ".stack",
      card("Choosing k", page.canEdit && button("Sweep…", () => sweep(corpus)), about),
      h(
        ".card.scrolls",
        h(
          "table.runs",
          h("thead", h("tr", heads.map(head))),
          h(
            "tbody",
            page.runs.map((run) => row(page, run)),
          ),
        ),
      ),
    ),
  ];
}

function row(page, run) {
  const use = async () =>
    (await edit("Making it current", "UseRun", { run: run.Run })) && go(address("/runs", { run: run.Run }));
  const drop = async () => {
    const warning = h("p", "Its clusters and edits are lost for good. The documents stay.");
    if (!(await ask(`Drop ${runName(run)}?`, "Drop", warning))) return;
    if (await edit("Dropping the run", "DropRun", { run: run.Run })) go(run === page.run ? "/runs" : here({}));
  };
  const origin =
    run.Edit ?? `${methodName(run.Method)}${run.Kind === "within" && run.Parent ? ` within run ${run.Parent}` : ""}`;
  const when = new Date(`${run.Created.replace(" ", "T")}Z`).toLocaleString("en-GB", {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const actions = [
    run !== page.run &&
      run.Corpus === page.run.Corpus &&
      h("a.button", { href: page.link("/compare", { with: run.Run }) }, "Compare"),
    page.canEdit && [!run.IsCurrent && button("Use", use), button("Drop", drop)],
  ];
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      h("a", { href: address("/", { run: run.Run }) }, runName(run)),
      run.IsCurrent === 1 && h("span.chip", "current"),
    ),
    h("td.wraps", run.Corpus),
    h("td.wraps", origin),
    h("td.count", number(run.Clusters)),
    h("td.count", number(run.Documents)),
    h("td.muted", when),
    h("td", h(".actions", actions)),
  );
}

async function sweep(corpus) {
  const whole = (label, name, value) => field(label, { name, value, type: "number", min: 1, required: true });
  const range = await ask(
    "Sweep over k",
    "Sweep",
    whole("From", "k_min", 2),
    whole("To", "k_max", 20),
    whole("In steps of", "step", 1),
  );
  if (range && (await edit("Sweeping", "Sweep", { corpus, ...range }))) go(here({}));
}

function curve(measure, points) {
  if (points.length === 0) return null;
  const [width, height, left, edge, bottom] = [320, 170, 48, 12, 26];
  const values = points.map((point) => point[measure]);
  const [low, high, first, last] = [Math.min(...values), Math.max(...values), points[0].K, points.at(-1).K];
  const x = (k) => left + ((k - first) / (last - first || 1)) * (width - left - edge);
  const y = (value) => height - bottom - ((value - low) / (high - low || 1)) * (height - bottom - edge);
  const best = points[values.indexOf(high)];
  const level = (value) => [
    svg("path", { class: "rule", d: `M${left} ${y(value)}H${width - edge}` }),
    svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, cell(value, 2)),
  ];
  const ticks = points.filter((_, at) => at % Math.ceil(points.length / 7) === 0);
  const mark = (point) =>
    svg(
      "circle",
      { cx: x(point.K), cy: y(point[measure]), r: 3 },
      svg("title", {}, `k = ${point.K}: ${cell(point[measure], 3)}`),
    );
  const summary = `best at k = ${best.K}`;
  return h(
    "figure",
    h("figcaption", h("b", measure), " ", h("span.muted", summary)),
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${measure} by k, ${summary}` },
      [low, (low + high) / 2, high].map(level),
      ticks.map(({ K }) => svg("text", { x: x(K), y: height - 6, "text-anchor": "middle" }, K)),
      svg("polyline", { points: points.map((point) => `${x(point.K)},${y(point[measure])}`).join(" ") }),
      svg("circle", { class: "best", cx: x(best.K), cy: y(high), r: 7 }),
      points.map(mark),
    ),
  );
}
