// A run's clusters against something else: labels, any other column, or another run's clusters.

import { columnChooser, usefulColumns } from "../breakdown.js";
import { h } from "../dom.js";
import { byValue, clusterName, colour, counted, groupName, isOrdered, number, percent, sum } from "../format.js";
import { button, clusterLink, heading, notice, runName, select } from "../parts.js";
import { go, here } from "../router.js";
import { edit } from "../work.js";

/** Past these, a grid is mostly empty, and each cluster lists its commonest values instead. */
const MAX_COLUMNS = 32;
const MAX_CELLS = 4000;
const LISTED = 4;

export async function labelsView(page) {
  const columns = await usefulColumns(page);
  const column = columns.find(({ Name }) => Name === page.parameters.by) ?? columns[0];
  if (!column) {
    const advice =
      "Import a column of known classes with --label, or any other column, to set it against the clusters.";
    return notice("These documents have no labels or other columns", h("p", advice));
  }
  const run = page.run.Run;
  const [[cells], [, measures]] = await Promise.all([
    page.read("Table", { run, path: column.Path, grain: column.Grain }),
    page.read("Overview", { run }),
  ]);
  const names = { nmi: "NMI", ari: "adjusted Rand", purity: "purity" };
  const facts = column.Path
    ? []
    : measures.filter((m) => m.Measure in names).map((m) => `${names[m.Measure]} ${m.Value.toFixed(3)}`);
  const evaluate = async () => (await edit("Evaluating", "Evaluate", { run })) && go(here({}));
  const offersEvaluate = page.canEdit && !column.Path && facts.length === 0;
  return [
    heading(
      page,
      `Clusters against ${column.Path ? column.Name : "labels"}`,
      ["Shade shows the share of the cluster", ...facts],
      offersEvaluate && button("Evaluate", evaluate),
      columnChooser(columns, column),
    ),
    crossTable(page, cells, {
      name: (value) => groupName(column, value),
      link: ({ Cluster, Value }) => page.link(`/cluster/${Cluster}`, { by: column.Name, value: Value ?? "" }),
      isOrdered: isOrdered(column),
    }),
  ];
}

export async function compareView(page) {
  const others = page.runs.filter((run) => run !== page.run && run.Corpus === page.run.Corpus);
  const other = page.findRun(page.parameters.with) ?? page.findRun(page.run.Parent) ?? others[0];
  if (!other)
    return notice(
      "There is no other run to compare",
      h("p", "Cluster the same documents again with another k or method."),
    );
  const [[cells], theirs] = await Promise.all([
    page.read("Compare", { run: page.run.Run, other: other.Run }),
    page.clustersOf(other),
  ]);
  const shared = cells.filter((cell) => cell.Value !== null);
  const together = sum([...Map.groupBy(shared, (cell) => cell.Cluster).values()].map(largest));
  const facts = [
    `${counted(sum(shared), "document")} in both`,
    shared.length > 0 && `${percent(together / sum(shared))} stay with the largest part of their cluster`,
  ];
  const chooser = select(
    "Other run",
    others.map((run) => [run.Run, runName(run)]),
    other.Run,
    (run) => go(here({ with: run })),
  );
  return [
    heading(page, `${runName(page.run)} against ${runName(other)}`, facts, chooser),
    crossTable(page, cells, {
      name: (value) => (theirs.has(value) ? clusterName(theirs.get(value)) : "(no cluster)"),
      link: ({ Value }) => Value && page.link(`/cluster/${Value}`, { run: other.Run }),
    }),
  ];
}

const largest = (cells) => cells.reduce((a, b) => (b.Size > a.Size ? b : a));

/** `cells` are rows of Cluster, Value and Size. `kind` says how to name, link and order the values. */
function crossTable(page, cells, kind) {
  if (cells.length === 0) return h(".card", h("p.waiting", "They have no document in common."));
  const byCluster = Map.groupBy(cells, (cell) => cell.Cluster);
  const clusters = [...page.clusters.values()].filter(({ Cluster }) => byCluster.has(Cluster));
  const columns = [...Map.groupBy(cells, (cell) => cell.Value)];
  // Each value stands by the cluster that holds most of it, so that agreement shows as a diagonal.
  const home = new Map(
    columns.map(([value, own]) => [value, clusters.indexOf(page.clusters.get(largest(own).Cluster))]),
  );
  const values = [...home.keys()].sort(kind.isOrdered ? byValue : (a, b) => home.get(a) - home.get(b));
  const isGrid = values.length <= MAX_COLUMNS && values.length * clusters.length <= MAX_CELLS;

  const shaded = (cell, { Size }, ...content) => {
    const [share, title] = [cell.Size / Size, `${kind.name(cell.Value)}: ${number(cell.Size)} of ${number(Size)}`];
    return h(
      `a.shaded${share > 0.6 ? ".strong" : ""}`,
      { href: kind.link(cell), title, style: { "--share": share } },
      content,
    );
  };
  const gridCells = (cluster, own) => {
    const at = new Map(own.map((cell) => [cell.Value, cell]));
    return values.map((value) => h("td", at.has(value) && shaded(at.get(value), cluster, number(at.get(value).Size))));
  };
  const listCell = (cluster, own) => {
    const commonest = own.toSorted((a, b) => b.Size - a.Size).slice(0, LISTED);
    return h(
      "td",
      h(
        ".listed",
        commonest.map((cell) =>
          shaded(cell, cluster, h("span", kind.name(cell.Value)), h("b", percent(cell.Size / cluster.Size))),
        ),
      ),
    );
  };
  const row = (cluster) =>
    h(
      `tr.${colour(cluster.Cluster)}`,
      h("th", { scope: "row" }, clusterLink(page, cluster.Cluster)),
      h("td.count", number(cluster.Size)),
      (isGrid ? gridCells : listCell)(cluster, byCluster.get(cluster.Cluster)),
    );
  const heads = isGrid
    ? values.map((value) => h("th.head", { scope: "col", title: kind.name(value) }, h("span", kind.name(value))))
    : h("th", "Commonest values");
  const table = h(
    `table.cross${isGrid && values.length > 8 ? ".turned" : ""}`,
    h("thead", h("tr", h("th", "Cluster"), h("th.count", "Size"), heads)),
    h("tbody", clusters.map(row)),
  );
  return h(".card.scrolls", { tabindex: 0 }, table);
}
