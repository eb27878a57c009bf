// A plot of brightness by frame, with pulses shaded and the frame on show marked.
import { colour } from "../dom.js";

export class Trace {
  #plot;
  #spans = [];
  #marker = null;
  #colours;

  /** A click calls `onPick(frame)`. With `zooms`, dragging selects a stretch. */
  constructor(element, onPick, { zooms = false } = {}) {
    const readColours = () => {
      const names = ["accent", "accent-wash", "muted", "line", "warn"];
      this.#colours = Object.fromEntries(names.map((name) => [name, colour(`--${name}`)]));
    };
    readColours();
    const axis = {
      stroke: () => this.#colours.muted,
      font: "11px system-ui, sans-serif",
      grid: { stroke: () => this.#colours.line, width: 1 },
      ticks: { show: false },
    };
    const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((ten) => [ten, 2 * ten, 5 * ten]);
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    this.#plot = new uPlot(
      {
        ...size(),
        padding: [8, 12, 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: zooms, dist: 6 } },
        scales: {
          x: { time: false },
          // At least two grey levels high, or sensor noise would look like a storm.
          y: { range: (_, low, high) => [Math.max(0, low - 0.3), Math.max(high + 0.3, low + 2)] },
        },
        axes: [
          { ...axis, size: 22, gap: 2, incrs: wholeSteps, grid: { show: false } },
          { ...axis, size: 40, space: 26 },
        ],
        series: [{}, { stroke: () => this.#colours.accent, width: 1.5, points: { show: false } }],
        hooks: { drawClear: [() => this.#drawMarks()] },
      },
      [[], []],
      element,
    );
    // uPlot keeps the click that ends a drag to itself.
    this.#plot.over.addEventListener("click", ({ offsetX }) => {
      const frame = this.#plot.data[0][this.#plot.posToIdx(offsetX)];
      if (frame !== undefined) onPick(frame);
    });
    new ResizeObserver(() => element.clientWidth && this.#plot.setSize(size())).observe(element);
    addEventListener("theme", () => {
      readColours();
      this.#plot.redraw();
    });
  }

  plot({ frames, brightness }) {
    this.#plot.setData([frames, brightness]);
  }

  /** `spans` have first and last. */
  mark(frame, spans = this.#spans) {
    this.#marker = frame;
    this.#spans = spans;
    this.#plot.redraw(false);
  }

  #drawMarks() {
    const { ctx, bbox, data } = this.#plot ?? {};
    if (!data?.[0].length) return;
    const band = (from, to, least, name) => {
      const [left, right] = [from, to].map((frame) => this.#plot.valToPos(frame, "x", true));
      const width = Math.max(right - left, least * devicePixelRatio);
      ctx.fillStyle = this.#colours[name];
      ctx.fillRect((left + right - width) / 2, bbox.top, width, bbox.height);
    };
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left - 1, bbox.top, bbox.width + 2, bbox.height);
    ctx.clip();
    for (const { first, last } of this.#spans) band(first - 0.5, last + 0.5, 5, "accent-wash");
    if (this.#marker !== null) band(this.#marker, this.#marker, 1.5, "warn");
    ctx.restore();
  }
}
