// A histogram on a logarithmic axis, with labelled values under it and a threshold to drag.
import { $, svg } from "../dom.js";

const BINS = 40;
const [TOP, BASE] = [18, 130];
const MOST_DECADES = 6;

export class Histogram {
  #slider;
  #field;
  #shade = svg("rect", { class: "below", height: "100%" });
  #line = svg("svg", { class: "threshold" }, svg("line", { y1: 8, y2: 170 }), svg("circle", { cy: 8, r: 5 }));
  #low;
  #high;

  /** `marks` are {value, lightning}. `include` are thresholds that must lie on the axis. */
  constructor(element, { values, marks, include }, onChange) {
    const logs = [...values, ...include].filter((value) => value > 0).map(Math.log10);
    this.#high = logs.reduce((a, b) => Math.max(a, b), logs[0] ?? 1) + 0.25;
    const least = logs.reduce((a, b) => Math.min(a, b), this.#high - 1) - 0.25;
    this.#low = Math.max(least, this.#high - MOST_DECADES);
    $("svg", element).replaceChildren(...this.#bars(values), this.#shade, ...this.#marks(marks), ...this.#ticks(), this.#line);

    this.#slider = $("[type=range]", element);
    this.#field = $("[type=number]", element);
    this.#slider.addEventListener("input", () => {
      const share = this.#slider.value / this.#slider.max;
      // The far left is zero, which switches a threshold off.
      onChange(share && Number((10 ** (this.#low + share * (this.#high - this.#low))).toPrecision(3)));
    });
    this.#field.addEventListener("input", () => {
      if (this.#field.valueAsNumber >= 0) onChange(this.#field.valueAsNumber);
    });
  }

  show(threshold) {
    const share = this.#share(threshold);
    this.#line.setAttribute("x", percent(share));
    this.#shade.setAttribute("width", percent(share));
    if (document.activeElement !== this.#slider) this.#slider.value = share * this.#slider.max;
    if (document.activeElement !== this.#field) this.#field.value = threshold;
    this.#slider.ariaValueText = threshold;
  }

  #share(value) {
    return Math.min(1, Math.max(0, (Math.log10(value) - this.#low) / (this.#high - this.#low)));
  }

  #bars(values) {
    const counts = new Array(BINS).fill(0);
    for (const value of values) counts[Math.min(BINS - 1, Math.floor(this.#share(value) * BINS))] += 1;
    // Heights are logarithmic too: the few flashes must show beside thousands of quiet videos.
    const tallest = Math.log1p(Math.max(1, ...counts));
    return counts.map((count, bin) => {
      const height = ((BASE - TOP) * Math.log1p(count)) / tallest;
      return svg("rect", { class: "bin", x: percent(bin / BINS), width: percent(0.85 / BINS), y: BASE - height, height });
    });
  }

  #marks(marks) {
    const row = (lightning, sign, y) => {
      const places = marks.filter((mark) => mark.lightning === lightning).map(({ value }) => this.#share(value).toFixed(2));
      return [...new Set(places)].map((share) => svg("text", { class: lightning ? "flash" : "", x: percent(share), y }, sign));
    };
    return [...row(true, "▲", BASE + 16), ...row(false, "✕", BASE + 32)];
  }

  #ticks() {
    const steps = this.#high - this.#low < 2.5 ? [1, 2, 5] : [1];
    const ticks = [];
    for (let decade = Math.floor(this.#low); decade <= this.#high; decade++) {
      for (const value of steps.map((step) => Number(`${step}e${decade}`))) {
        const share = this.#share(value);
        const text = value >= 1e4 || value < 1e-3 ? value.toExponential() : `${value}`;
        if (share > 0.04 && share < 0.96) ticks.push(svg("text", { x: percent(share), y: BASE + 52 }, text));
      }
    }
    return ticks;
  }
}

const percent = (share) => `${100 * share}%`;
