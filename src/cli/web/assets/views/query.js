// The SQL box.

import { post } from "../api.js";
import { h } from "../dom.js";
import { cell, counted } from "../format.js";
import { heading } from "../parts.js";
import { go } from "../router.js";

const EXAMPLES = {
  Clusters: "SELECT Cluster, Name, Size, Keywords\nFROM ClusterSummary\nORDER BY Size DESC",
  Strays: "SELECT Name, ClusterName, Score, Text\nFROM DocCluster\nWHERE Cluster IS NOT NULL\nORDER BY Score\nLIMIT 20",
  Keywords: "SELECT Cluster, Rank, Text, Weight\nFROM ClusterWord\nWHERE Rank <= 5",
  Tables:
    "SELECT type, name, sql\nFROM sqlite_master\nWHERE type IN ('table', 'view') AND name NOT GLOB 'docword_*'\nORDER BY name",
};

export function queryView(page) {
  const sql = page.parameters.sql ?? (page.run ? EXAMPLES.Clusters : EXAMPLES.Tables);
  const run = (event) => {
    event.preventDefault();
    go(page.link("/sql", { sql: box.value }));
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event);
  const rows = Math.min(20, Math.max(5, sql.split("\n").length + 1));
  const box = h("textarea.code", { "aria-label": "Query", spellcheck: "false", rows, onkeydown }, sql);
  const examples = Object.entries(EXAMPLES).map(([name, sql]) =>
    h("a.chip", { href: page.link("/sql", { sql }) }, name),
  );
  const submit = h(".actions", h("span.muted", "Ctrl+Enter"), h("button.primary", "Run"));
  page.showsSql = false;
  return [
    heading(page, "SQL", ["It only reads", "up to 5 seconds and 1,000 rows"]),
    h(
      ".stack",
      h("form.card.query", { onsubmit: run }, box, h("footer", h("p.chips", examples), submit)),
      h(".card", page.later("Running", post("sql", sql).then(result))),
    ),
  ];
}

function result({ table, cut, milliseconds }) {
  const isNumeric = table.columns.map((_, at) => table.rows.some((row) => typeof row[at] === "number"));
  const td = (value, at) =>
    h(`td${isNumeric[at] ? ".count" : ""}${value === null ? ".muted" : ""}`, h("", { dir: "auto" }, cell(value, 8)));
  const head = h(
    "tr",
    table.columns.map((name, at) => h(isNumeric[at] ? "th.count" : "th", name)),
  );
  const count = `${cut ? "The first " : ""}${counted(table.rows.length, "row")}`;
  return [
    h("header", h("h2", count), h("span.muted", `${milliseconds.toFixed(1)} ms`)),
    h(
      ".scrolls",
      { tabindex: 0 },
      h(
        "table.result",
        h("thead", head),
        h(
          "tbody",
          table.rows.map((row) => h("tr", row.map(td))),
        ),
      ),
    ),
  ];
}
