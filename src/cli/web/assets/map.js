// The map: an island of dots for each cluster. It pans and zooms by pointer and by keyboard.

import { post, records } from "./api.js";
import { h, put, svg } from "./dom.js";
import { clusterName, colour, number, sum } from "./format.js";
import { go } from "./router.js";

/** With more clusters than this, or fewer pixels across, names keep only their first phrases. */
const [CROWDED, NARROW] = [30, 500];
/** With no more than this, they are written larger. */
const ROOMY = 12;
/** The scale past which a name would hide dots that can be told apart. */
const SPARSE = 9;
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

const extent = (values) => [Math.min(...values), Math.max(...values)];

export class ClusterMap {
  #page;
  #places = [];
  #islands = [];
  #emphasised = [];
  /** A point's place on the screen is its place on the map times `scale`, plus `x` and `y`. */
  #view = { x: 0, y: 0, scale: 1 };
  #leastScale = 1;
  #layer = svg("g");
  #tip = h(".tip", { hidden: true });
  #frame = h(".map", { tabindex: 0, role: "group", "aria-label": "Map. Arrows move it; plus and minus zoom." });
  #hovered = null;

  /** With a `centre`, it starts close to that cluster. */
  constructor(page, centre) {
    this.#page = page;
    const draw = ([places = []]) =>
      places.length ? this.#draw(places, centre) : h("p.waiting", "There is nothing to map.");
    this.element = page.later("Drawing the map", page.read("Map", { run: page.run.Run }).then(draw));
    this.element.classList.add("map-place");
  }

  /** Fades all other clusters. With none, fades nothing. */
  emphasise(clusters) {
    this.#emphasised = clusters;
    for (const { cluster, shape, label } of this.#islands) {
      const faded = clusters.length > 0 && !clusters.includes(cluster.Cluster);
      [shape, label].forEach((element) => element.classList.toggle("faded", faded));
    }
    this.#placeLabels();
  }

  #draw(places, centre) {
    const groups = Map.groupBy(places, (place) => place.Cluster);
    const clusters = [...this.#page.clusters.values()];
    this.#places = places;
    this.#islands = clusters.filter((c) => groups.has(c.Cluster)).map((c) => this.#island(c, groups.get(c.Cluster)));
    put(
      this.#layer,
      this.#islands.map((island) => island.shape),
    );

    const control = (name, text, onclick) => h("button", { "aria-label": name, title: name, onclick }, text);
    const controls = h(
      ".controls",
      control("Zoom in", "+", () => this.#zoom(1.5)),
      control("Zoom out", "−", () => this.#zoom(1 / 1.5)),
      control("Show all", "◎", () => this.#fit()),
    );
    const labels = this.#islands.map((island) => island.label);
    put(this.#frame, svg("svg", { "aria-hidden": "true" }, this.#layer), labels, controls, this.#tip);
    this.#listen();
    const resizes = new ResizeObserver(() => this.#fit(centre));
    resizes.observe(this.#frame);
    this.#page.signal.addEventListener("abort", () => resizes.disconnect());

    const total = sum(clusters);
    const dots =
      places.length < total ? `one of ${number(places.length)} documents, a sample of ${number(total)}` : "a document";
    return [this.#frame, h("p.caption", `Each dot is ${dots}. Alike clusters lie near each other.`)];
  }

  #island(cluster, places) {
    const d = places.map(({ X, Y }) => `M${X} ${Y}h0`).join("");
    const shape = svg(
      "g",
      { class: `island ${colour(cluster.Cluster)}` },
      ["land", "dots"].map((part) => svg("path", { class: part, d })),
    );
    const href = this.#page.link(`/cluster/${cluster.Cluster}`);
    // The list beside the map has the same links for the keyboard.
    const label = h(`a.label.${colour(cluster.Cluster)}`, { href, tabindex: -1, dir: "auto" });
    const [x, y] = ["X", "Y"].map((axis) => sum(places, axis) / places.length);
    return { cluster, shape, label, x, y, top: extent(places.map(({ Y }) => Y))[0], radius: Math.sqrt(places.length) };
  }

  #fit(centre) {
    const { clientWidth: width, clientHeight: height } = this.#frame;
    if (!width) return;
    const [[left, right], [top, bottom]] = ["X", "Y"].map((axis) => extent(this.#places.map((place) => place[axis])));
    this.#leastScale = Math.min((width - 40) / (right - left + 4), (height - 24) / (bottom - top + 4));
    const island = this.#islands.find((island) => island.cluster.Cluster === centre);
    const close = island && Math.min(width, height) / (island.radius * 5.5 + 8);
    const whole = [(left + right) / 2, (top + bottom) / 2, this.#leastScale];
    const [x, y, scale] = close > this.#leastScale * 1.3 ? [island.x, island.y, close] : whole;
    this.#frame.classList.toggle("roomy", width >= NARROW && this.#islands.length <= ROOMY);
    const phrases = width < NARROW ? 1 : this.#islands.length > CROWDED ? 2 : undefined;
    this.#islands.forEach(({ cluster, label }) => put(label, clusterName(cluster).split(", ", phrases).join(", ")));
    this.#islands.forEach((island) => (island.size = [island.label.offsetWidth, island.label.offsetHeight]));
    this.#look(width / 2 - x * scale, height / 2 - y * scale, scale);
    this.emphasise(this.#emphasised);
  }

  #zoom(factor, atX = this.#frame.clientWidth / 2, atY = this.#frame.clientHeight / 2) {
    const { x, y, scale } = this.#view;
    const ratio = Math.min(Math.max(scale * factor, this.#leastScale), Math.max(40, this.#leastScale)) / scale;
    this.#look(atX - (atX - x) * ratio, atY - (atY - y) * ratio, scale * ratio);
  }

  #pan(across, down) {
    this.#look(this.#view.x + across, this.#view.y + down, this.#view.scale);
  }

  #look(x, y, scale) {
    this.#view = { x, y, scale };
    this.#layer.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.#layer.style.setProperty("--dot", Math.min(Math.max(scale * 0.8, 2.6), 13) / scale);
    this.#hover(null);
    this.#placeLabels();
  }

  /** Where names would overlap, an emphasised cluster wins, and then the larger. */
  #placeLabels() {
    const { clientWidth, clientHeight } = this.#frame;
    const isFirst = (island) => this.#emphasised.includes(island.cluster.Cluster);
    const [shown, gap] = [[], this.#islands.length > CROWDED ? 10 : 0];
    for (const island of this.#islands.toSorted((a, b) => isFirst(b) - isFirst(a))) {
      const [width, height] = island.size ?? [0, 0];
      const [across, down] = this.#onScreen(island.x, island.y);
      const x = Math.min(Math.max(across, width / 2 + 4), clientWidth - width / 2 - 4);
      const touches = (y) => (other) =>
        Math.abs(other.x - x) < (other.width + width) / 2 + gap &&
        Math.abs(other.y - y) < (other.height + height) / 2 + gap;
      const isFree = (y) => y > height / 2 && y < clientHeight - height / 2 && !shown.some(touches(y));
      const heights = [0, -0.5, 0.5].map((shift) => down + shift * island.radius * this.#view.scale);
      // Where the dots are few and large, a name goes above them.
      if (this.#view.scale > SPARSE) heights.unshift(this.#onScreen(0, island.top - 0.5)[1] - height / 2);
      const y = across > 0 && across < clientWidth && heights.find(isFree);
      island.label.style.visibility = y ? "visible" : "hidden";
      if (!y) continue;
      shown.push({ x, y, width, height });
      island.label.style.translate = `${Math.round(x - width / 2)}px ${Math.round(y - height / 2)}px`;
    }
  }

  #onScreen(x, y) {
    return [x * this.#view.scale + this.#view.x, y * this.#view.scale + this.#view.y];
  }

  #pointer(event) {
    const { left, top } = this.#frame.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #placeUnder(event) {
    if (event.target.closest("a, button")) return null;
    const [[atX, atY], { x, y, scale }] = [this.#pointer(event), this.#view];
    const distance = (place) => Math.hypot(place.X * scale + x - atX, place.Y * scale + y - atY);
    const nearest = this.#places.reduce((best, place) => (distance(place) < distance(best) ? place : best));
    return distance(nearest) < 12 ? nearest : null;
  }

  async #hover(place) {
    if (place === this.#hovered) return;
    this.#hovered = place;
    this.#frame.classList.toggle("pointing", Boolean(place));
    this.#tip.hidden = true;
    if (!place) return;
    const call = { procedure: "Explore_Document", arguments: { doc: place.Doc, length: 200 } };
    const [row] = await post("view", call).then(
      ({ tables }) => records(tables[0]),
      () => [],
    );
    if (place !== this.#hovered || !row) return;
    const cluster = this.#page.clusters.get(place.Cluster);
    put(this.#tip, h("b", clusterName(cluster)), row.Text ?? row.Name, row.Length > 200 && "…").hidden = false;
    const [x, y] = this.#onScreen(place.X, place.Y);
    const left = Math.max(4, Math.min(x + 12, this.#frame.clientWidth - this.#tip.offsetWidth - 4));
    const top = y > this.#frame.clientHeight / 2 ? y - this.#tip.offsetHeight - 12 : y + 12;
    this.#tip.style.translate = `${left}px ${top}px`;
  }

  #listen() {
    const on = (type, listener) => this.#frame.addEventListener(type, listener, { passive: false });
    let last = [0, 0];
    let dragged = 0;
    on("pointerdown", (event) => ([last, dragged] = [this.#pointer(event), 0]));
    on("pointermove", (event) => {
      if (!event.buttons) return this.#hover(this.#placeUnder(event));
      const now = this.#pointer(event);
      dragged += Math.hypot(now[0] - last[0], now[1] - last[1]);
      this.#pan(now[0] - last[0], now[1] - last[1]);
      last = now;
    });
    on("pointerleave", () => this.#hover(null));
    on("click", (event) => {
      const place = dragged < 5 && this.#placeUnder(event);
      if (place) go(this.#page.link(`/document/${place.Doc}`));
    });
    // A plain wheel scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
    on("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), ...this.#pointer(event));
    });
    on("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in ARROWS) this.#pan(...ARROWS[event.key]);
      else if (["+", "=", "-"].includes(event.key)) this.#zoom(event.key === "-" ? 1 / 1.5 : 1.5);
      else if (event.key === "0") this.#fit();
      else return;
      event.preventDefault();
    });
  }
}
