// An observer's work on one scan: the toggles, the report that they come to, and publishing.
import { api, newId } from "../api.js";

const CLASSES = { visible: "Visible", obscured: "Obscured" };
const STATES = { Visible: "visible", Obscured: "obscured" };

export const stateOf = (landmark) => landmark.label || landmark.proposed;

export class Work {
  preview = null; // {report, decisive, advice}
  current = false; // the preview is of what is on screen
  touched = false;
  #outbox;
  #onChange;
  #key;
  #steps = [];
  #asking = null;
  edits = 0;
  #publishing = null;

  constructor(scan, outbox, scope, onChange) {
    this.scan = scan;
    this.landmarks = scan.views.flatMap(({ landmarks }) => landmarks);
    this.#outbox = outbox;
    this.#onChange = onChange;
    this.#key = `skysift.scan.${scope}.${scan.id}`;
    // What is no label, and so not in the outbox, is kept here until it is published.
    const unusable = scan.views.filter((view) => view.unusable).map(({ id }) => id);
    this.draft = JSON.parse(localStorage.getItem(this.#key)) ?? { unusable, minimum_direction: "" };
    for (const { press } of outbox.entries) {
      for (const one of this.landmarks) if (press.label && press.items?.includes(one.item)) one.label = STATES[press.label];
    }
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  get judgement() {
    const items = (state) => this.landmarks.filter((one) => stateOf(one) === state).map(({ item }) => item);
    return { visible: items("visible"), obscured: items("obscured"), ...this.draft };
  }

  /** Proposals worth a look: doubtful, and able to change the report. */
  get pressing() {
    const decisive = new Set(this.preview?.decisive);
    return this.landmarks.filter((one) => !one.label && one.proposed && one.doubtful && decisive.has(one.item));
  }

  /** Give landmarks their states, as one step for undo. `changes` are [landmark, state]. */
  set(changes) {
    const step = { before: changes.map(([one]) => [one, one.label]), presses: [] };
    for (const [state, label] of Object.entries(CLASSES)) {
      const items = changes.filter((change) => change[1] === state).map(([one]) => one.item);
      if (!items.length) continue;
      step.presses.push(newId());
      this.#outbox.add({ id: step.presses.at(-1), kind: "label", label, items, seen: true }, this.scan.id);
    }
    for (const [one, state] of changes) one.label = state;
    this.#steps.push(step);
    this.#edited();
  }

  undo() {
    const { before = [], presses = [], draft } = this.#steps.pop();
    for (const undoes of presses) this.#outbox.add({ id: newId(), kind: "undo", undoes }, this.scan.id);
    for (const [one, label] of before) one.label = label;
    if (draft) this.#keep(draft);
    this.#edited();
  }

  change(draft) {
    this.#steps.push({ draft: this.draft });
    this.#keep({ ...this.draft, ...draft });
    this.#edited();
  }

  /** Ask the server what the states come to. It holds the one implementation of the rules. */
  compute() {
    this.#asking ??= this.#compute().finally(() => (this.#asking = null));
    return this.#asking;
  }

  async publish(override = null) {
    await this.compute();
    if (!this.current) throw new Error("No connection to the server.");
    const body = { ...this.judgement, override, amends: this.scan.reports.length, expected: this.preview.report.metar };
    // The same report keeps its id, so that trying again after a lost answer publishes once.
    const text = JSON.stringify(body);
    if (this.#publishing?.text !== text) this.#publishing = { text, id: newId() };
    if (!(await this.#outbox.flush())) throw this.#outbox.failure;
    const report = await api("POST", `scans/${this.scan.id}/reports/`, { ...body, id: this.#publishing.id }).catch((error) => {
      this.current = false;
      this.compute();
      throw error;
    });
    this.#publishing = null;
    localStorage.removeItem(this.#key);
    const usable = this.landmarks.filter(({ view }) => !body.unusable.includes(view));
    for (const one of usable) one.label = stateOf(one);
    this.scan.reports = [...this.scan.reports.filter(({ version }) => version !== report.version), report];
    this.edits += 1;
    this.#steps = [];
    this.touched = false;
    return report;
  }

  #keep(draft) {
    this.draft = draft;
    localStorage.setItem(this.#key, JSON.stringify(draft));
  }

  #edited() {
    this.touched = true;
    this.current = false;
    this.edits += 1;
    this.compute();
    this.#onChange();
  }

  async #compute() {
    try {
      while (!this.current) {
        const edits = this.edits;
        this.preview = await api("POST", `scans/${this.scan.id}/preview/`, this.judgement);
        this.current = edits === this.edits;
        this.#onChange();
      }
    } catch {
      // The group stays marked as out of date, and the page's next check asks again.
    }
  }
}
