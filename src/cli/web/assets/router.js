// Every view is a function of its address.

const NAVIGATED = "navigated";

/** An address with the parameters that have a value. */
export function address(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)).toString();
  return query ? `${path}?${query}` : path;
}

/** This view's address with some parameters changed. */
export function here(changes) {
  return address(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
}

export function go(to) {
  const samePage = new URL(to, location).pathname === location.pathname;
  history.replaceState({ scroll: scrollY }, "");
  if (to !== location.pathname + location.search) history.pushState(null, "", to);
  dispatchEvent(new CustomEvent(NAVIGATED, { detail: samePage }));
}

/** Calls `show(samePage)` now, and whenever the address changes. */
export function route(show) {
  history.scrollRestoration = "manual";
  addEventListener(NAVIGATED, (event) => show(event.detail));
  addEventListener("popstate", () => show(false));
  document.addEventListener("click", (event) => {
    const to = event.target.closest("a[href^='/']")?.getAttribute("href");
    if (!to || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  });
  show(false);
}
