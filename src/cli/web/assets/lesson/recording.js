// A recorded lesson, and the state of things at any of its steps.

import { records } from "../api.js";

export class Recording {
  #groups = [];

  constructor({ steps, sources, corpus }) {
    const [documents, words, views] = corpus.tables.map(records);
    this.steps = steps;
    this.sources = sources;
    this.documents = documents;
    this.words = new Map(words.map(({ Word, Text }) => [Word, Text]));
    this.views = views;
  }

  /** The next step that passes `test`, or else the last. */
  after(at, test) {
    const found = this.steps.findIndex((step, position) => position > at && test(step));
    return found < 0 ? this.steps.length - 1 : found;
  }

  /** A small number for a medoid, cluster or context, which stays the same from step to step. */
  colourOf(group) {
    if (group == null) return null;
    return this.#groups.indexOf(group) + 1 || this.#groups.push(group);
  }

  /** The procedures that are running, outermost first. */
  stack(at) {
    const names = [];
    for (const { depth, procedure } of this.steps.slice(0, at + 1)) names.splice(depth - 1, Infinity, procedure);
    return names;
  }

  /** The variables as the same call last left them; none at a call's first step. */
  earlierVariables(at) {
    const { depth } = this.steps[at];
    const earlier = this.steps.slice(0, at).findLast((step) => step.depth <= depth);
    return earlier?.depth === depth ? earlier.variables : null;
  }

  /** The latest change to each table, newest first. */
  tables(at) {
    const latest = new Map();
    for (let position = at; position >= 0; position--) {
      for (const [name, change] of Object.entries(this.steps[position].changes)) {
        if (!latest.has(name)) latest.set(name, { ...change, name, isNew: position === at });
      }
    }
    return [...latest.values()];
  }

  /** A step's procedure: the lines of its header comment, and its code before, in and after the statement. */
  listing(at) {
    const step = this.steps[at];
    const lines = (this.sources[step.procedure] ?? step.text).split(/\r?\n/);
    const start = Math.max(
      0,
      lines.findIndex((line) => /^\s*CREATE\b/i.test(line)),
    );
    // A student's lines count from the top of their file, so the procedure's first statement sets the origin.
    const first = this.steps.find((other) => other.procedure === step.procedure);
    const opening = first.text.split(/\r?\n/)[0];
    const origin = lines.findIndex((line, position) => position >= start && line.includes(opening)) - first.line;
    const from = Math.max(start, step.line + origin);
    const to = from + step.text.split("\n").length;
    const header = lines.slice(0, start).map((line) => line.replace(/^\s*-- ?/, ""));
    return { header, before: lines.slice(start, from), current: lines.slice(from, to), after: lines.slice(to) };
  }
}
