// What a view knows while it is shown: its address, its run, and the SQL that it has run.

import { post, records } from "./api.js";
import { h, put } from "./dom.js";
import { sentence } from "./format.js";
import { address } from "./router.js";
import { statements } from "./sql.js";

export class Page {
  parameters = Object.fromEntries(new URLSearchParams(location.search));
  sql = h(".statements");
  title = "";
  showsSql = true;
  runs = [];
  clusters = new Map();
  #leaving = new AbortController();

  /** Reads what every view needs. `run` stays undefined where there is none. */
  async load() {
    this.about = await post("about");
    if (!this.about.initialised) return;
    this.runs = records((await post("view", { procedure: "Explore_Runs" })).tables[0]);
    const asked = this.parameters.run;
    // The page's own links give numbers, so a number comes before a name that looks like one.
    this.run = asked
      ? (this.findRun(asked) ?? this.runs.find((run) => run.Name === asked))
      : (this.runs.find((run) => run.IsCurrent) ?? this.runs[0]);
    if (this.run) this.clusters = await this.clustersOf(this.run);
  }

  findRun(number) {
    return this.runs.find((run) => run.Run === Number(number));
  }

  async clustersOf(run) {
    const [clusters] = await this.read("Clusters", { run: run.Run });
    return new Map(clusters.map((cluster) => [cluster.Cluster, cluster]));
  }

  /** The rows of each SELECT of an Explore_ procedure. */
  async read(view, parameters = {}) {
    const call = { procedure: `Explore_${view}`, arguments: parameters };
    const { tables } = await post("view", call);
    this.sql.append(...statements(call, tables));
    return tables.map(records);
  }

  /** The address of another view of the same run. */
  link(path, parameters = {}) {
    return address(path, { run: this.run?.Run, ...parameters });
  }

  /** A place for a slow part of the view, which is shown as soon as the rest is ready. */
  later(waiting, content) {
    const place = h(".later", { "aria-busy": "true" }, h("p.waiting", waiting));
    content
      .catch((error) => h("p.problem", sentence(error.message)))
      .then((nodes) => put(place, nodes).removeAttribute("aria-busy"));
    return place;
  }

  get canEdit() {
    return !this.about.readOnly;
  }

  /** Fires when another view takes this one's place. */
  get signal() {
    return this.#leaving.signal;
  }

  leave() {
    this.#leaving.abort();
  }
}
