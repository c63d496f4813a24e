// One cluster: its keywords, its documents from typical to stray, and what its columns hold.

import { breakdown, usefulColumns } from "../breakdown.js";
import { h } from "../dom.js";
import { gather, move, rename, split } from "../edits.js";
import { cell, clusterName, colour, counted, groupName, isDate, isOrdered, percent, sum } from "../format.js";
import { ClusterMap } from "../map.js";
import { button, card, choices, clusterLink, documentRow, dot, heading, PAGE_SIZE } from "../parts.js";
import { pageNumber, pager, selection, trail, wordPattern } from "../parts.js";
import { here } from "../router.js";

export async function clusterView(page, id) {
  const cluster = page.clusters.get(Number(id));
  if (!cluster) throw new Error(`run ${page.run.Run} has no cluster ${id}`);
  const which = { run: page.run.Run, cluster: cluster.Cluster };
  const [[keywords], columns] = await Promise.all([page.read("Keywords", which), usefulColumns(page)]);
  const column = columns.find(({ Name }) => Name === page.parameters.by) ?? columns[0];

  const { value, order } = page.parameters;
  const isFiltered = column && value !== undefined;
  const group = isFiltered && value !== "" ? (isOrdered(column) && !isDate(column) ? Number(value) : value) : null;
  const filter = isFiltered ? { path: column.Path, grain: column.Grain, value: group } : {};
  const { list, tray } = await documents(
    page,
    { ...which, ...filter, stray: order === "stray" },
    wordPattern(keywords),
  );

  const map = new ClusterMap(page, cluster.Cluster);
  map.emphasise([cluster.Cluster]);
  page.title = clusterName(cluster);
  const share = percent(cluster.Size / sum([...page.clusters.values()]));
  const actions = page.canEdit && [
    button("Rename", () => rename(page, cluster)),
    cluster.Size > 1 && button("Split", () => split(page, cluster)),
    cluster.Size > 1 && button("Gather", () => gather(page, { clusters: [cluster.Cluster] })),
  ];
  const unfilter = { href: here({ value: null, page: null }), title: "Show all documents" };
  const tools = h(
    ".actions",
    isFiltered && h("a.chip", unfilter, `${column.Name}: ${groupName(column, group)} ×`),
    choices(page, "order", { typical: "Typical first", stray: "Strays first" }, { page: null }),
  );
  return h(
    `.${colour(cluster.Cluster)}`,
    trail(page, `Cluster ${cluster.Cluster}`),
    heading(
      page,
      [dot(cluster.Cluster), page.title],
      [counted(cluster.Size, "document"), `${share} of those in clusters`],
      actions,
    ),
    h(
      "p.chips",
      keywords.map(({ Text }) => h("a.chip", { href: page.link("/search", { q: Text }), dir: "auto" }, Text)),
    ),
    h(
      ".columns",
      card("Documents", tools, list),
      h("aside", column && breakdown(page, cluster, columns, column), card("Neighbours", null, map.element)),
    ),
    tray,
  );
}

/** The documents that have no cluster for one reason. */
export async function leftOutView(page, status) {
  const { list, tray, total } = await documents(page, { run: page.run.Run, status });
  return [
    trail(page, "No cluster"),
    heading(page, `No cluster: ${status}`, [counted(total, "document")]),
    h(".card", list),
    tray,
  ];
}

async function documents(page, which, pattern) {
  const [rows] = await page.read("Documents", {
    ...which,
    limit: PAGE_SIZE,
    offset: (pageNumber(page) - 1) * PAGE_SIZE,
  });
  const { box, tray } = selection("document", (docs) => [
    h("button.primary", { onclick: () => move(page, docs, which.cluster) }, "Move to…"),
  ]);
  const item = (row) =>
    documentRow(
      page,
      row,
      pattern,
      page.canEdit && box(row.Name, row.Name),
      row.Label && h("span", row.Label),
      row.Score != null && h("span", `score ${cell(row.Score, 3)}`),
      which.stray &&
        page.clusters.has(row.SecondCluster) &&
        h("span.pair", "next best ", clusterLink(page, row.SecondCluster)),
    );
  const total = rows[0]?.Total ?? 0;
  const list = total ? [h("ol.documents", rows.map(item)), pager(page, total)] : h("p.waiting", "No document is here.");
  return { list, tray, total };
}
