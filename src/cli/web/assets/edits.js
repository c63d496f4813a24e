// The changes that a user can make to a run. Each makes a new run, which is then shown.

import { h } from "./dom.js";
import { clusterName, counted, sum } from "./format.js";
import { button } from "./parts.js";
import { address, go } from "./router.js";
import { ask, edit, field, toast } from "./work.js";

async function change(page, done, procedure, parameters, path = location.pathname) {
  const before = address(location.pathname, { ...page.parameters, run: page.run.Run });
  const result = await edit("Changing the clusters", procedure, { run: page.run.Run, ...parameters });
  if (!result) return;
  const undo = async () => (await edit("Undoing", "DropRun", { run: result.value })) && go(before);
  go(address(path, { run: result.value }));
  // The last note only repeats what was done.
  toast([done, ...result.notes.slice(0, -1)].join(" "), button("Undo", undo));
}

export async function rename(page, cluster) {
  const name = field("Name", { name: "name", value: clusterName(cluster), required: true });
  const form = await ask("Rename the cluster", "Rename", name);
  if (form) await change(page, "Renamed.", "Rename", { cluster: cluster.Cluster, name: form.name });
}

export async function split(page, cluster) {
  const parts = field("Number of parts", {
    name: "k",
    type: "number",
    min: 2,
    max: cluster.Size,
    value: 2,
    required: true,
  });
  const form = await ask(`Split “${clusterName(cluster)}”`, "Split", parts);
  if (form) await change(page, "Split.", "Split", { cluster: cluster.Cluster, k: form.k }, "/");
}

export function merge(page, clusters) {
  return change(page, `Merged ${clusters.length} clusters.`, "Merge", { clusters }, "/");
}

/** `docs` are the documents' ids. */
export async function move(page, docs, from) {
  const others = [...page.clusters.values()].filter((cluster) => cluster.Cluster !== from);
  const options = others.map((cluster) => h("option", { value: cluster.Cluster }, clusterName(cluster)));
  const target = h(
    "label.field",
    "To",
    h("select", { name: "cluster" }, options, h("option", { value: "" }, "A new cluster")),
  );
  const what = counted(docs.length, "document");
  const form = await ask(`Move ${what}`, "Move", target);
  const emptied = location.pathname.startsWith("/cluster") && docs.length === page.clusters.get(from)?.Size;
  if (form)
    await change(page, `Moved ${what}.`, "Move", { docs, cluster: form.cluster || null }, emptied ? "/" : undefined);
}

/** Left to choose, EM would often find just the clusters that were gathered. */
function usualK(page, clusters) {
  if (!clusters) return null;
  const documents = sum(clusters.map((number) => page.clusters.get(number)));
  return Math.min(documents, Math.max(clusters.length + 1, Math.min(8, Math.round(Math.sqrt(documents / 2)))));
}

/** Scatter/gather: clusters again the documents of `clusters` or of a `search`. */
export async function gather(page, chosen) {
  const about = h(
    "p.muted",
    "These documents are clustered again, apart from the rest. Your current run stays as it is.",
  );
  const k = field("Number of clusters", {
    name: "k",
    type: "number",
    min: 1,
    value: usualK(page, chosen.clusters),
    placeholder: "Automatic",
  });
  const form = await ask("Gather and scatter", "Gather", about, k);
  const result = form && (await edit("Scattering", "EM", { within: page.run.Run, k: form.k || null, ...chosen }));
  if (result) go(address("/", { run: result.value }));
}
