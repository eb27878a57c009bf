// Presses that the server has not yet confirmed. They are stored, so they outlive the page.
import { api } from "../api.js";

const BATCH = 100;
const BATCH_ITEMS = 10_000;
const RETRY_MS = 1000;

export class Outbox {
  #prefix;
  #stamp = 0;
  #sending = null;
  #retry;
  #listener;
  failure = null;

  /** `listener` has `changed()`, `refused(reason)` and perhaps `saved(outcome)`. */
  constructor(scope, listener) {
    this.#prefix = `skysift.outbox.${scope}.`;
    this.#listener = listener;
    addEventListener("online", () => this.flush());
    // A press made while another was on its way would otherwise wait for the next visit.
    addEventListener("pagehide", () => {
      const presses = this.#next.map(({ press }) => press);
      if (presses.length) api("POST", "actions/", presses, { keepalive: true }).catch(() => {});
    });
  }

  /** Oldest first. Each has its own key, so two tabs cannot overwrite each other's. */
  get entries() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix))
      .sort()
      .map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }))
      .filter(({ press }) => press);
  }

  /** As many as one request may hold. */
  get #next() {
    let items = 0;
    return this.entries.slice(0, BATCH).filter(({ press }, at) => (items += press.items?.length ?? 0) < BATCH_ITEMS || !at);
  }

  add(press, unit) {
    this.#stamp = Math.max(this.#stamp + 1, Date.now());
    localStorage.setItem(`${this.#prefix}${this.#stamp}.${press.id}`, JSON.stringify({ press, unit }));
    if (!this.failure) this.flush();
    this.#listener.changed();
  }

  /** Resolves to whether all was saved. */
  flush() {
    clearTimeout(this.#retry);
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #send() {
    try {
      for (let batch; (batch = this.#next).length; ) {
        const outcomes = await api("POST", "actions/", batch.map(({ press }) => press));
        for (const { key } of batch) localStorage.removeItem(key);
        for (const outcome of outcomes) {
          if (outcome.error) this.#listener.refused(outcome.error);
          else this.#listener.saved?.(outcome);
        }
        this.failure = null;
      }
      this.failure = null;
    } catch (error) {
      this.failure = error;
      this.#retry = setTimeout(() => this.flush(), RETRY_MS);
    }
    this.#listener.changed();
    return !this.failure;
  }
}
