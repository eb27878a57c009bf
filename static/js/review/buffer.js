// The units that this page holds a lease on, in the order in which they will be shown.
import { api, newId } from "../api.js";

const FULL = 16; // units: over a second of the fastest labelling
const FEWEST = 4;
const RENEW_MS = 5000;
const EMPTY_MS = 1500;
const AWAY_MS = 3 * 60_000;

// It lasts through a reload, and is another in each tab.
const page = (sessionStorage["skysift.page"] ??= newId());

export class Buffer {
  units = [];
  waiting = null; // items in the queue, by the server's count less the presses since
  skipped = 0;
  failure = null;
  #outbox;
  #flagged;
  #onChange;
  #touched = new Set();
  #asking = false;
  #drained = false;
  #timer;
  #active = Date.now();

  constructor(outbox, flagged, onChange) {
    this.#outbox = outbox;
    this.#flagged = flagged;
    this.#onChange = onChange;
  }

  /** The last answer left nothing over, so an empty buffer means that the work is done. */
  get drained() {
    return this.#drained;
  }

  async start() {
    // Presses from before a reload go first, or their items would be offered again.
    if (!(await this.#outbox.flush())) {
      setTimeout(() => this.start(), EMPTY_MS);
      return;
    }
    document.addEventListener("visibilitychange", () => {
      if (document.hidden && !this.failure) this.release(this.units.splice(1));
      this.#drained = false;
      this.refill();
    });
    await this.refill();
  }

  /** Note a press on a unit. The server's view of it is out of date until that is saved. */
  touch(unit, change) {
    this.#touched.add(unit.id);
    this.#active = Date.now();
    if (this.waiting !== null) this.waiting = Math.max(0, this.waiting + change);
  }

  topUp() {
    if (this.#low && (!this.#drained || !this.units.length)) this.refill();
  }

  async refill() {
    if (this.#asking) return;
    clearTimeout(this.#timer);
    this.#asking = true;
    try {
      if (!document.hidden) await this.#ask();
      this.failure = null;
    } catch (error) {
      this.failure = error;
    }
    this.#asking = false;
    const hungry = !this.failure && !this.#drained && !document.hidden && !this.#away && this.#low;
    const pause = this.units.length && !this.failure ? RENEW_MS : EMPTY_MS;
    this.#timer = setTimeout(() => this.refill(), hungry ? 0 : pause);
    this.#onChange();
  }

  /** Let others have these units soon. Those with unsent presses stay ours. */
  release(units = this.units) {
    const unsent = new Set(this.#outbox.entries.map(({ unit }) => unit));
    const ids = units.map(({ id }) => id).filter((id) => !unsent.has(id));
    if (ids.length) api("POST", "queue/release/", { units: ids }, { keepalive: true }).catch(() => {});
  }

  /** At most half of a short queue, so that a second person finds some too. */
  get #wanted() {
    return Math.min(FULL, Math.max(FEWEST, Math.ceil(this.waiting / 2)));
  }

  get #low() {
    return this.units.length <= 0.7 * this.#wanted;
  }

  get #away() {
    return Date.now() - this.#active > AWAY_MS;
  }

  async #ask() {
    // Someone who has walked away keeps only what is on their screen.
    if (this.#away) this.release(this.units.splice(1));
    this.#touched = new Set(this.#outbox.entries.map(({ unit }) => unit).filter(Boolean)); // the grid's have none
    const count = Math.max(0, (this.#away ? 1 : this.#wanted) - this.units.length);
    const keep = [...new Set([...this.units.map(({ id }) => id), ...this.#touched])].slice(0, 1000);
    const answer = await api("POST", "queue/", { count, keep, flagged: this.#flagged, page });
    const ours = new Set([...answer.kept, ...this.#touched]);
    this.units = this.units.filter(({ id }) => ours.has(id));
    const state = this.#flagged ? "flagged" : "waiting";
    for (const unit of answer.units) {
      for (const item of unit.items) item.todo = item.state === state;
      if (!ours.has(unit.id) && unit.items.some(({ todo }) => todo)) this.units.push(unit);
    }
    if (count) this.#drained = answer.units.length < count;
    if (this.waiting === null || !this.#touched.size) this.waiting = answer.waiting;
    this.skipped = answer.skipped;
  }
}
