// A run: its map beside its clusters.

import { h } from "../dom.js";
import { gather, merge } from "../edits.js";
import { clusterName, colour, counted, methodName, number, sum } from "../format.js";
import { ClusterMap } from "../map.js";
import { bar, button, countAndShare, dot, heading, selection, steps, trail } from "../parts.js";
import { go, here } from "../router.js";
import { edit } from "../work.js";

const MEASURES = { silhouette: "silhouette", nmi: "NMI", purity: "purity" };

export async function overview(page) {
  const { run } = page;
  const [leftOut, measures] = await page.read("Overview", { run: run.Run });
  const clusters = [...page.clusters.values()];
  const answered = sum(clusters) + sum(leftOut.filter((group) => group.Answered));
  const map = new ClusterMap(page);

  let chosen = [];
  const { box, tray } = selection(
    "cluster",
    (numbers) => [
      h("button.primary", { onclick: () => gather(page, { clusters: numbers }) }, "Gather"),
      numbers.length > 1 && button("Merge", () => merge(page, numbers)),
    ],
    (numbers) => map.emphasise((chosen = numbers)),
  );
  const row = (cluster) => {
    const [enter, leave] = [() => map.emphasise([...chosen, cluster.Cluster]), () => map.emphasise(chosen)];
    return h(
      `li.${colour(cluster.Cluster)}`,
      { onpointerenter: enter, onpointerleave: leave, onfocusin: enter, onfocusout: leave },
      page.canEdit ? box(cluster.Cluster, clusterName(cluster)) : dot(cluster.Cluster),
      h("a", { href: page.link(`/cluster/${cluster.Cluster}`), dir: "auto" }, clusterName(cluster)),
      countAndShare(cluster.Size, answered),
      h("p.keywords", { dir: "auto" }, cluster.Keywords),
      h(".track", bar(cluster.Size / clusters[0].Size)),
    );
  };
  const leftOutRow = ({ Status, Size, Answered }) =>
    h(
      "li.left-out",
      dot(null),
      h("a", { href: page.link(`/left-out/${encodeURIComponent(Status)}`) }, `No cluster: ${Status}`),
      Answered ? countAndShare(Size, answered) : h("span.count", number(Size)),
    );

  const facts = [
    `${counted(sum(clusters) + sum(leftOut), "document")} in ${counted(clusters.length, "cluster")}`,
    `${methodName(run.Method)}, run ${run.Run}`,
    ...measures.filter((m) => m.Measure in MEASURES).map((m) => `${MEASURES[m.Measure]} ${m.Value.toFixed(3)}`),
    !page.canEdit && "read-only",
  ];
  const use = async () => (await edit("Making it current", "UseRun", { run: run.Run })) && go(here({}));
  const path = steps(page);
  const hint = page.canEdit && h("span.muted", "Tick some to gather or merge them");
  return [
    path.length > 1 && trail(page),
    heading(page, path.at(-1).name, facts, page.canEdit && !run.IsCurrent && button("Make this the current run", use)),
    h(
      ".overview",
      h("section.card.sticky", { "aria-label": "Map" }, map.element),
      h(
        "section.card",
        h("header", h("h2", "Clusters"), hint),
        h("ol.clusters", clusters.map(row), leftOut.map(leftOutRow)),
      ),
    ),
    tray,
  ];
}
