// Search: a ranked list, or the CDC paper's tree of clusters and their documents.

import { h } from "../dom.js";
import { gather } from "../edits.js";
import { clusterName, colour, counted, number } from "../format.js";
import { bar, button, card, choices, clusterLink, documentRow, dot, heading, trail, wordPattern } from "../parts.js";
import { here } from "../router.js";

const MODES = { mixed: "Best", keyword: "Keyword", cluster: "By cluster" };
const STEP = 50;
const OPEN_BRANCHES = 3;

export function searchView(page) {
  const { q: query = "", mode } = page.parameters;
  const which = { query, run: page.run?.Run, corpus: page.run?.Corpus };
  const results = async () => {
    const [words] = await page.read("Spellings", { query, corpus: which.corpus });
    const found = await (mode === "cluster"
      ? tree(page, which, wordPattern(words))
      : list(page, { ...which, mode }, wordPattern(words)));
    return (
      found ||
      h(".card", h("p.waiting", "No document holds a word of this search. Stop words, such as “the”, are left out."))
    );
  };
  const actions = [
    page.run && choices(page, "mode", MODES, { limit: null }),
    page.run && page.canEdit && query.trim() && button("Gather the results", () => gather(page, { search: query })),
  ];
  return [
    trail(page, "Search"),
    heading(page, query.trim() ? `“${query}”` : "Search", [], actions),
    query.trim()
      ? page.later("Searching", results())
      : h(".card", h("p.waiting", "Type some words in the search box.")),
  ];
}

async function list(page, which, pattern) {
  const limit = Number.parseInt(page.parameters.limit) || STEP;
  const [rows] = await page.read("Search", { ...which, limit });
  const more = h("a.button", { href: here({ limit: limit + STEP }), "aria-label": "Show more" }, "Show more");
  const items = rows.map((row) => documentRow(page, row, pattern, null, clusterLink(page, row.Cluster)));
  const title = rows.length === limit ? `The best ${number(limit)}` : counted(rows.length, "document");
  const results = card(title, null, h("ol.documents", items), rows.length === limit && h("footer", more));
  return rows.length > 0 && h(".columns", results, h("aside", page.run && spread(page, rows)));
}

/** Which clusters the results are in. */
function spread(page, rows) {
  const groups = [...Map.groupBy(rows, (row) => row.Cluster)].filter(([cluster]) => page.clusters.has(cluster));
  groups.sort((a, b) => b[1].length - a[1].length);
  const row = ([cluster, { length }]) =>
    h(
      `a.${colour(cluster)}`,
      { href: page.link(`/cluster/${cluster}`) },
      h("span.value", clusterName(page.clusters.get(cluster))),
      h("span.share", length),
      h(".track", bar(length / groups[0][1].length)),
    );
  return groups.length > 0 && card("Their clusters", null, h(".values", groups.map(row)));
}

async function tree(page, which, pattern) {
  const [rows] = await page.read("SearchTree", which);
  const branch = ([cluster, documents], at) => {
    const { Size, Keywords } = page.clusters.get(cluster);
    const name = h("b", clusterName(page.clusters.get(cluster)));
    const all = h("a.button", { href: page.link(`/cluster/${cluster}`) }, `Open its ${counted(Size, "document")}`);
    return h(
      `details.card.branch.${colour(cluster)}`,
      { open: at < OPEN_BRANCHES },
      h("summary", dot(cluster), name, h("span.keywords", Keywords), h("span.count", number(Size))),
      h(
        "ol.documents",
        documents.map((row) => documentRow(page, row, pattern)),
      ),
      h("footer", all),
    );
  };
  return rows.length > 0 && h(".stack", [...Map.groupBy(rows, (row) => row.Cluster)].map(branch));
}
