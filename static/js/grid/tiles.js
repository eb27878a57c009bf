// What each tile shows, fetched for those near the screen.
import { api } from "../api.js";
import { $, html, sureness } from "../dom.js";

const AT_ONCE = 200;
const KEPT = 5000;
const RETRY_MS = 1500;

export class Tiles {
  #items = new Map(); // by id; null for one that is gone
  #stale = new Set();
  #asking = false;
  #changes = 0;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get(id) {
    return this.#items.get(id);
  }

  /** Show a change before the server has it. */
  assume(ids, fields) {
    this.#changes += 1;
    for (const item of ids.map((id) => this.get(id))) if (item) Object.assign(item, fields(item));
  }

  outdate() {
    this.#changes += 1;
    this.#stale = new Set(this.#items.keys());
  }

  /** One request at a time, so that a fast scroll asks only about where it is now. */
  async fetch(ids) {
    const missing = ids.filter((id) => !this.#items.has(id) || this.#stale.has(id)).slice(0, AT_ONCE);
    if (this.#asking || !missing.length) return;
    this.#asking = true;
    const changes = this.#changes;
    try {
      const items = await api("GET", `items/shown/?id=${missing.join("&id=")}`);
      if (changes === this.#changes) this.#keep(missing, items);
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#asking = false;
    this.#onChange();
  }

  #keep(asked, items) {
    for (const id of asked) {
      this.#stale.delete(id);
      this.#items.delete(id);
      this.#items.set(id, null);
    }
    for (const item of items) this.#items.set(item.id, item);
    for (const id of [...this.#items.keys()].slice(0, -KEPT)) this.#items.delete(id);
  }
}

export const emptyTile = (id) =>
  html("div", { class: "tile", role: "option", id: `item-${id}` }, html("img", { alt: "", decoding: "async" }), html("span"), html("span", { class: "muted" }));

/** A proposal that no person has answered. */
export const awaitsConfirming = (item) => item?.state === "waiting" && item.proposal;

function caption(item) {
  if (!item) return ["muted", item === null ? "No longer here" : "…", ""];
  if (item.state === "flagged") return ["state bad", "Flagged", item.by];
  if (item.label) return ["state good", item.label, item.gold ? "★ gold" : item.by];
  return item.proposal ? ["state lit", `${item.proposal.label}?`, sureness(item.proposal)] : ["state waiting", "Waiting", ""];
}

export function paint(tile, item, note, visible) {
  const [image, main, side] = tile.children;
  const [kind, text, detail] = caption(item);
  main.className = kind;
  for (const [span, words] of [[main, text], [side, note || detail]]) if (span.textContent !== words) span.textContent = words;
  // Its picture stays as it was first shown, although a label may change the box that it is cut to.
  if (!item || $("img[src]", tile)) return;
  image.fetchPriority = visible ? "high" : "low";
  image.src = item.view.thumbnail;
  tile.title = item.view.file;
}
