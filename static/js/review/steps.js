// What Z undoes: each press with its unit as it was before. It outlives a reload.
const DEPTH = 50;

export class Steps {
  #key;
  #steps;

  constructor(scope) {
    this.#key = `skysift.history.${scope}.${location.search}`;
    this.#steps = JSON.parse(sessionStorage.getItem(this.#key)) ?? [];
    addEventListener("pagehide", () => sessionStorage.setItem(this.#key, JSON.stringify(this.#steps)));
  }

  get empty() {
    return !this.#steps.length;
  }

  push(step) {
    this.#steps = [...this.#steps.slice(1 - DEPTH), structuredClone(step)];
  }

  pop() {
    return this.#steps.pop();
  }
}
