// Builds elements. A string always becomes a text node, so no text is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replaces an element's children. Lists are flattened; null and false leave nothing. */
export function put(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** `h("a.button.primary", {href}, "text")`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag || "div"), rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The text, with each match of a global pattern wrapped by `wrap`. */
export function wrapMatches(text, pattern, wrap) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(done, match.index), wrap(match));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** Whether a key press is meant for a field or for the browser, and so is no shortcut. */
export function isTyping(event) {
  const inField = event.target.matches("input:not([type=checkbox]), textarea, select, dialog *");
  return inField || event.ctrlKey || event.metaKey || event.altKey;
}
