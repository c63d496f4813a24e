// One document, its columns, and the documents most like it.

import { h } from "../dom.js";
import { move } from "../edits.js";
import { cell, colour, number } from "../format.js";
import { button, card, clusterLink, documentRow, heading, marked, trail, wordPattern } from "../parts.js";

export async function documentView(page, id) {
  const [[row], fields] = await page.read("Document", { doc: id, run: page.run?.Run });
  if (!row) throw new Error(`there is no document ${id}`);
  const run = row.Corpus === page.run?.Corpus ? page.run.Run : null;
  const [keywords] = row.Cluster ? await page.read("Keywords", { run, cluster: row.Cluster }) : [[]];

  const facts = [
    ["Cluster", clusterLink(page, row.Cluster) ?? `None${row.Status ? `: ${row.Status}` : " in this run"}`],
    ["Score", row.Score != null && cell(row.Score, 3)],
    ["Next best", clusterLink(page, row.SecondCluster)],
    ["Label", row.Label],
    ...fields.map(({ Name, Value }) => [Name, Value]),
  ].filter(([, value]) => value);
  const similar = page.read("Similar", { doc: row.Doc, run }).then(([rows]) => {
    const item = (other) => documentRow(page, other, null, null, run && clusterLink(page, other.Cluster));
    return rows.length
      ? h("ol.documents", rows.map(item))
      : h("p.waiting", "No other document shares a word with this one.");
  });
  const shownLength = [...(row.Text ?? "")].length;
  const cut = row.Length > shownLength && `The first ${number(shownLength)} of ${number(row.Length)} characters.`;

  return h(
    `.${colour(row.Cluster)}`,
    trail(page, clusterLink(page, row.Cluster)),
    heading(
      page,
      `Document ${row.Name ?? row.Doc}`,
      [],
      page.canEdit && run && button("Move to…", () => move(page, [row.Name], row.Cluster)),
    ),
    h(
      ".columns",
      h(
        ".stack",
        h(
          "article.card",
          h("p.full-text", { dir: "auto" }, marked(row.Text?.trim() || "(no text)", wordPattern(keywords))),
          cut && h("p.caption", cut),
        ),
        card("Similar documents", null, page.later("Comparing", similar)),
      ),
      h(
        "aside",
        h(
          "dl.card.fields",
          facts.map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)]),
        ),
      ),
    ),
  );
}
