// The lesson: a recording of a method in plain SQL, to step through forward and back.

import { h, isTyping, put } from "../dom.js";
import { sentence } from "../format.js";
import { Recording } from "../lesson/recording.js";
import { documentsPanel, equationPanel, sourcePanel, tablesPanel, variablesPanel } from "../lesson/panels.js";
import { choices, heading } from "../parts.js";
import { go, here } from "../router.js";
import { field, work } from "../work.js";

export async function lessonView(page) {
  const { method = "PAM", k = 3, seed = 0, documents } = page.parameters;
  const request = {
    method,
    k: Number(k),
    seed: Number(seed),
    documents: documents ? Number(documents) : null,
    run: page.run?.Run,
  };
  const lesson = await work("Recording the lesson", "lesson", request).catch((error) => ({
    steps: [],
    failure: error.message,
  }));
  const own = page.about.procedures.length > 0 && `with ${page.about.procedures.join(", ")}`;
  page.showsSql = false;
  return [
    heading(
      page,
      `thesis.${method}, step by step`,
      ["It runs on a copy", own],
      choices(page, "method", { PAM: "PAM", EM: "EM", CDC: "CDC" }, { step: null }),
      settings(page, { k, seed, documents }),
    ),
    lesson.failure && h("p.card.problem", { role: "alert" }, sentence(lesson.failure)),
    lesson.steps.length > 0 && player(page, new Recording(lesson)),
  ];
}

function settings(page, { k, seed, documents }) {
  const onsubmit = (event) => {
    event.preventDefault();
    const form = Object.fromEntries(new FormData(event.target));
    go(here({ ...form, documents: form.documents || null, step: null }));
  };
  const sizes = page.about.initialised ? [...new Set([8, 12, 24, 60, Number(documents ?? 8)])] : [];
  const options = sizes.map((size) =>
    h("option", { value: size, selected: size === Number(documents) }, `Up to ${size} of yours`),
  );
  return h(
    "form.actions.settings",
    { onsubmit },
    h(
      "select",
      { name: "documents", "aria-label": "Documents" },
      h("option", { value: "" }, "Nine short sentences"),
      options,
    ),
    field("k", { name: "k", type: "number", min: 1, value: k, required: true }),
    field("seed", { name: "seed", type: "number", value: seed, required: true }),
    h("button", "Start"),
  );
}

function player(page, recording) {
  const last = recording.steps.length - 1;
  const [left, middle, right, position] = [h(".stack"), h(".stack"), h(".stack"), h("output.muted")];
  const slider = h("input", {
    type: "range",
    min: 0,
    max: last,
    "aria-label": "Step",
    oninput: () => show(Number(slider.value)),
  });
  let at = 0;
  let timer;

  function show(step) {
    at = Math.max(0, Math.min(last, step));
    slider.value = at;
    put(position, `Step ${at + 1} of ${last + 1}`);
    put(left, equationPanel(recording, at), sourcePanel(recording, at));
    put(middle, variablesPanel(recording, at), documentsPanel(recording, at));
    put(right, tablesPanel(recording, at));
    reveal(left.querySelector(".current"));
    // Browsers limit how often the address may change.
    clearTimeout(timer);
    timer = setTimeout(() => page.signal.aborted || history.replaceState(null, "", here({ step: at + 1 })), 150);
  }

  const moves = [
    ["Back", "ArrowLeft", "←", () => at - 1],
    ["Step", "ArrowRight", "→", () => at + 1],
    ["Step over", "o", "O", () => recording.after(at, (step) => step.depth <= recording.steps[at].depth)],
    ["Next change", "c", "C", () => recording.after(at, (step) => Object.keys(step.changes).length > 0)],
  ];
  const control = ([name, , key, target]) =>
    h(
      name === "Step" ? "button.primary" : "button",
      { onclick: () => show(target()) },
      name,
      h("kbd", { "aria-hidden": "true" }, key),
    );
  const onKey = (event) => {
    const move = !isTyping(event) && moves.find(([, key]) => key === event.key);
    if (!move) return;
    event.preventDefault();
    show(move[3]());
  };
  addEventListener("keydown", onKey, { signal: page.signal });
  show((Number.parseInt(page.parameters.step) || 1) - 1);
  requestAnimationFrame(() => reveal(left.querySelector(".current")));
  return [h(".card.player", moves.map(control), slider, position), h(".lesson", left, middle, right)];
}

/** Scrolls a statement to the middle of its listing, and leaves the page where it is. */
function reveal(statement) {
  const listing = statement?.parentElement;
  if (listing) listing.scrollTop = statement.offsetTop - Math.max(0, listing.clientHeight - statement.offsetHeight) / 2;
}
