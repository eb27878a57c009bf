// The large picture, with zoom, pan, contrast stretch and a marked box.
import Panzoom from "../vendor/panzoom/panzoom.es.js";
import { $, html, setPressed, svg, wire } from "./dom.js";

const STEP = 1.6;
const SURROUNDINGS = 4; // times its box
const CLOSEST = 6;
const HEAT_PIXELS = 320;

export class Stage {
  #element = $(".picture");
  #overlay = svg("svg", { "aria-hidden": "true" });
  #heat = html("canvas", { hidden: "" });
  #panzoom = Panzoom(this.#element, { minScale: 1, maxScale: 32, contain: "outside", cursor: "grab" });
  #stretched = false;
  #reference = null;
  #focus = null;
  #size = null;
  #zoomed = false;

  /** `onZoom` is called when zooming begins or ends, so that sharper pixels can be fetched. */
  constructor(onZoom) {
    this.#element.parentElement.addEventListener("wheel", this.#panzoom.zoomWithWheel);
    this.#element.addEventListener("panzoomchange", ({ detail: { scale } }) => {
      this.#element.style.setProperty("--zoom", scale);
      const pixel = this.#size ? scale * this.#fit() : 1;
      this.#element.classList.toggle("magnified", pixel > 3);
      if (this.#zoomed !== scale > 1.01) {
        this.#zoomed = !this.#zoomed;
        onZoom();
      }
      this.#element.dispatchEvent(new Event("rescale"));
    });
    new ResizeObserver(() => this.#element.dispatchEvent(new Event("rescale"))).observe(this.#element);
    wire({
      "zoom-in": () => this.#zoom(STEP),
      "zoom-out": () => this.#zoom(1 / STEP),
      fit: () => this.fit(),
      contrast: () => {
        setPressed("contrast", (this.#stretched = !this.#stretched));
        this.#stretch();
      },
      box: () => setPressed("box", !this.#element.classList.toggle("unmarked")),
    });
  }

  get zoomed() {
    return this.#zoomed;
  }

  set pans(on) {
    this.#panzoom.setOptions({ disablePan: !on });
  }

  fit() {
    if (this.#panzoom.getScale() !== 1) this.#panzoom.reset({ animate: false });
    this.#zoomed = false;
  }

  /** Set the picture's size in original pixels, and the boxes to mark, as [x, y, width, height]. */
  mark(width, height, boxes, kind = "found") {
    this.#size = [width, height];
    this.#overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const [x, y, w, h] = boxes[0] ?? [0, 0, width, height];
    this.#focus = [x + w / 2, y + h / 2];
    this.#overlay.replaceChildren(...boxes.map(([x, y, width, height]) => svg("rect", { class: kind, x, y, width, height })));
  }

  /** Zoom until the marked box, of this size, fills a good part of the stage. */
  closeIn([, , width, height]) {
    const factor = Math.min(this.#size[0] / width, this.#size[1] / height) / SURROUNDINGS;
    if (factor > 1) this.#zoom(Math.min(factor, CLOSEST));
  }

  /** Draw these SVG elements, in the picture's pixels, in place of any boxes. */
  draw(...elements) {
    this.#overlay.replaceChildren(...elements);
  }

  /** Pixels of the picture to one of the screen. */
  get grain() {
    return 1 / (this.#fit() * this.#panzoom.getScale());
  }

  /** The pixel under a pointer, or the nearest one that is in the picture. */
  pixelAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#overlay.getScreenCTM().inverse());
    return [x, y].map((at, axis) => Math.round(Math.max(0, Math.min(this.#size[axis], at))));
  }

  /** Lay a small map over a box of the picture, or over all of it. Null takes it away. */
  overlay(image, box) {
    this.#heat.hidden = !image;
    if (!image) return;
    const [width, height] = this.#size.map((side) => Math.round((side * HEAT_PIXELS) / Math.max(...this.#size)));
    const context = Object.assign(this.#heat, { width, height }).getContext("2d");
    const place = box?.map((side) => (side * width) / this.#size[0]) ?? [0, 0, width, height];
    context.drawImage(image, ...place);
    const pixels = context.getImageData(0, 0, width, height);
    for (let at = 0; at < pixels.data.length; at += 4) {
      const level = pixels.data[at];
      pixels.data.set([255, (level * level) / 320, 255 - level, 0.55 * level], at); // violet to amber
    }
    context.putImageData(pixels, 0, 0);
  }

  show(image) {
    this.#element.classList.remove("stale");
    if (this.#element.firstChild !== image) this.#element.replaceChildren(image, this.#heat, this.#overlay);
  }

  /** What is on show is no longer what was asked for. */
  markStale() {
    this.#element.classList.add("stale");
  }

  /** Take the contrast from this picture, and keep it for others, so that frames compare truly. */
  calibrate(image) {
    this.#reference = image;
    this.#stretch();
  }

  #fit() {
    const { clientWidth, clientHeight } = this.#element;
    return Math.min(clientWidth / this.#size[0], clientHeight / this.#size[1]);
  }

  #zoom(factor) {
    if (!this.#size) return;
    const first = !this.#zoomed;
    this.#panzoom.zoom(this.#panzoom.getScale() * factor, { animate: false });
    if (!first) return;
    // Head for the marked box. Panzoom limits a pan by what is drawn, so wait for the zoom.
    const [x, y] = this.#focus.map((at, axis) => (this.#size[axis] / 2 - at) * this.#fit());
    requestAnimationFrame(() => this.#panzoom.pan(x, y, { animate: false }));
  }

  #stretch() {
    let filter = "none";
    if (this.#stretched && this.#reference) {
      const [low, high] = levels(this.#reference);
      // Together these map low to black and high to white.
      filter = `brightness(${1 / (low + high)}) contrast(${(low + high) / (high - low)})`;
    }
    this.#element.style.setProperty("--stretch", filter);
  }
}

/** The levels, from 0 to 1, that leave out the darkest and the brightest hundredth. */
function levels(image) {
  const context = html("canvas", { width: 96, height: 64 }).getContext("2d");
  context.drawImage(image, 0, 0, 96, 64);
  const values = context.getImageData(0, 0, 96, 64).data.filter((_, at) => at % 4 < 3).sort();
  const [low, high] = [0.01, 0.99].map((share) => values[Math.floor(share * values.length)]);
  return [low / 255, Math.max(high, low + 12) / 255];
}
