// Asking before a change, and waiting for it.

import { post } from "./api.js";
import { h, put } from "./dom.js";
import { number, sentence } from "./format.js";
import { button } from "./parts.js";

export function toast(text, action) {
  const note = h(".toast", h("span", text), action, h("button.quiet", { "aria-label": "Dismiss" }, "×"));
  note.addEventListener("click", (event) => event.target.closest("button") && note.remove());
  put(document.getElementById("toasts"), note);
  setTimeout(() => note.remove(), 12000);
}

function modal(label, ...content) {
  const dialog = h("dialog", { "aria-label": label, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const field = (label, attributes) => h("label.field", label, h("input", attributes));

/** The values of a form's fields, or null if the user thinks better of it. */
export function ask(title, verb, ...fields) {
  return new Promise((resolve) => {
    const buttons = h(
      ".actions",
      h("button.primary", verb),
      button("Cancel", () => dialog.close()),
    );
    const onsubmit = (event) => {
      event.preventDefault();
      resolve(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    };
    const dialog = modal(title, h("form", { onsubmit }, h("h2", title), fields, buttons));
    dialog.addEventListener("close", () => resolve(null));
    dialog.querySelector("input")?.select();
  });
}

/** Posts long work. If it takes more than a moment, a dialog shows its progress and can cancel it. */
export async function work(title, endpoint, body) {
  const [stage, meter] = [h("p.muted", "Starting"), h("progress", { "aria-label": "Progress" })];
  const cancel = (event) => {
    event.preventDefault();
    post("cancel").catch(() => {});
  };
  let dialog;
  const poll = async () => {
    if (!dialog) {
      dialog = modal(title, h("h2", title), stage, meter, h(".actions", button("Cancel", cancel)));
      dialog.addEventListener("cancel", cancel);
    }
    const { stage: name, done, total } = await post("progress").catch(() => ({}));
    if (name) put(stage, name, done != null && !total && `: ${number(done)}`);
    if (total) meter.value = done / total;
    else meter.removeAttribute("value");
  };
  const timer = setInterval(poll, 300);
  try {
    return await post(endpoint, body);
  } finally {
    clearInterval(timer);
    dialog?.close();
  }
}

/** Calls a procedure that writes. Gives its `value` and `notes`, or shows why it failed and gives null. */
export function edit(title, procedure, parameters) {
  return work(title, "edit", { procedure, arguments: parameters }).catch((error) => {
    toast(sentence(error.message));
    return null;
  });
}
