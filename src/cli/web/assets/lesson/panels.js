// What the lesson shows of one step.

import { h, wrapMatches } from "../dom.js";
import { cell, counted, number } from "../format.js";
import { card, dot } from "../parts.js";
import { highlighted } from "../sql.js";

/** A procedure's header comment. Its indented lines are equations. */
export function equationPanel(recording, at) {
  const paragraphs = [
    ...recording
      .listing(at)
      .header.join("\n")
      .matchAll(/(?<indented>(?:^ +\S.*\n?)+)|(?:^\S.*\n?)+/gm),
  ];
  const paragraph = ({ 0: text, groups }) =>
    groups.indented ? h(".equations", text.trim().split("\n").map(equation)) : h("p", subscripted(text));
  const stack = h(
    "nav.trail",
    { "aria-label": "Calls" },
    h(
      "ol",
      recording.stack(at).map((name) => h("li", name)),
    ),
  );
  return h("section.card", h("header", stack), h(".explanation", paragraphs.map(paragraph)));
}

/** Writes the `j` of `D_j` low. Names of tables, such as PAM_DocSel, stay as they are. */
const subscripted = (text) =>
  wrapMatches(text, /(?<=(?<![\p{L}\d_])\p{L})_([a-z]{1,3})\b/gu, (match) => h("sub", match[1]));

function equation(line) {
  const [, formula, source] = line.trim().match(/^(.*?)(?:\s{2,}(\(?(?:equation|eq\.|thesis|paper) .*))?$/);
  return h("p", h("span", subscripted(formula.replace(/ {3,}(?!=)/g, " "))), source && h("small", source));
}

export function sourcePanel(recording, at) {
  const { before, current, after } = recording.listing(at);
  const block = (selector, lines) => lines.length > 0 && h(selector, highlighted(lines.join("\n") + "\n"));
  const views = recording.views.filter(({ Name }) => new RegExp(`\\b${Name}\\b`).test(recording.steps[at].text));
  return [
    h("pre.card.code.listing", { tabindex: 0 }, block("", before), block(".current", current), block("", after)),
    views.map(({ Name, Text }) => card(`The view ${Name}`, null, h("pre.code", highlighted(Text)))),
  ];
}

export function variablesPanel(recording, at) {
  const earlier = recording.earlierVariables(at);
  const mentioned = new Set(recording.steps[at].text.match(/@\w+/g));
  const row = ([name, value]) => {
    const isChanged = earlier && JSON.stringify(earlier[name]) !== JSON.stringify(value);
    return h(isChanged ? "tr.changed" : "tr", h("th", { scope: "row" }, name), h("td.count", cell(value, 6)));
  };
  // The options that a method only passes on would bury its own variables.
  const source = recording.sources[recording.steps[at].procedure] ?? "";
  const own = Object.entries(recording.steps[at].variables).filter(
    ([name]) => mentioned.has(name) || source.includes(name),
  );
  return card(
    "Variables",
    null,
    own.length ? h("table.variables", h("tbody", own.map(row))) : h("p.caption", "None in this procedure."),
  );
}

/** The documents, each coloured by the cluster that the working tables now give it. */
export function documentsPanel(recording, at) {
  const isGroup = (name) => ["Medoid", "Cluster", "Context"].includes(name);
  const isAssignment = ({ name, columns }) =>
    /_(DocSel|Cluster)$/.test(name) && columns.includes("Doc") && columns.some(isGroup);
  const table = recording.tables(at).find(isAssignment);
  const rows = table?.rows.filter((row) => row.new) ?? [];
  const groups = new Map(
    rows.map((row) => [row.new[table.columns.indexOf("Doc")], row.new[table.columns.findIndex(isGroup)]]),
  );
  const item = ({ Doc, Text }) =>
    h("li", dot(recording.colourOf(groups.get(Doc))), h("b", Doc), h("span", { dir: "auto", title: Text }, Text));
  return card("Documents", null, h("ol.corpus", recording.documents.map(item)));
}

export function tablesPanel(recording, at) {
  const tables = recording.tables(at).filter((table) => table.isNew || table.size > 0);
  if (tables.length === 0) return card("Working tables", null, h("p.caption", "All are empty so far."));
  return tables.map((table, position) => {
    const state = table.isNew
      ? h("span.chip.changed", `${counted(table.changed, "row")} changed`)
      : h("span.muted", counted(table.size, "row"));
    const details = h(
      "details.card.working",
      { open: table.isNew || position < 2 },
      h("summary", h("b", table.name), state),
    );
    const fill = () => details.open && details.children.length === 1 && details.append(workingTable(recording, table));
    details.addEventListener("toggle", fill);
    fill();
    return details;
  });
}

function workingTable(recording, { columns, rows, size, isNew }) {
  const text = (value, at) => {
    const word = /^(Word|Context)\d?$/.test(columns[at]) && recording.words.get(value);
    return [word && h("span.muted", `${word} `), value === null ? h("span.muted", "NULL") : cell(value)];
  };
  const row = ({ new: now, old }) => {
    if (!now || !old)
      return h(
        isNew ? (now ? "tr.added" : "tr.removed") : "tr",
        (now ?? old).map((value, at) => h("td.count", text(value, at))),
      );
    const isChanged = (at) => isNew && JSON.stringify(old[at]) !== JSON.stringify(now[at]);
    const before = (at) => old[at] !== null && h("del", cell(old[at]));
    return h(
      "tr",
      now.map((value, at) =>
        isChanged(at) ? h("td.count.changed", before(at), text(value, at)) : h("td.count", text(value, at)),
      ),
    );
  };
  const shown = rows.filter((row) => isNew || row.new);
  const table = h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map((name) => h("th.count", name)),
      ),
    ),
    h("tbody", shown.map(row)),
  );
  return h(
    ".scrolls",
    { tabindex: 0 },
    table,
    size > shown.length && h("p.caption", `${number(shown.length)} of ${counted(size, "row")}`),
  );
}
