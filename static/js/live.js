// Keeps the page's `data-live` parts current by fetching the page again.
import { $, $$ } from "./dom.js";

const BUSY_MS = 700;
const IDLE_MS = 5000;
let timer;
let latest = 0;

export async function refresh() {
  clearTimeout(timer);
  const mine = ++latest;
  const began = performance.now();
  try {
    if (!document.hidden) {
      const response = await fetch(location.href, { redirect: "error", cache: "no-store" });
      const text = await response.text();
      if (response.ok && mine === latest) swap(new DOMParser().parseFromString(text, "text/html"));
    }
  } catch {
    // The server is away. The next round tries again.
  }
  // A page that is slow to make is asked for less often, so watching never loads the server.
  if (mine === latest) schedule(5 * (performance.now() - began));
}

function swap(fresh) {
  for (const part of $$("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!next) return location.reload(); // the page has become another kind of page
    if (next.innerHTML === part.innerHTML) continue;
    const focus = $$("a, button", part).indexOf(document.activeElement);
    part.replaceChildren(...next.childNodes);
    $$("a, button", part)[focus]?.focus({ preventScroll: true });
  }
}

function schedule(least = 0) {
  if ($("[data-live]")) timer = setTimeout(refresh, Math.max(least, $("[data-busy]") ? BUSY_MS : IDLE_MS));
}

/** After asking for background work, which shows only once a worker has taken it up. */
export function refreshSoon() {
  refresh();
  setTimeout(refresh, BUSY_MS);
}

schedule();
document.addEventListener("visibilitychange", () => $("[data-live]") && refresh());
