// Boxes on the stage: a model's proposal, those saved with the item, or ones drawn by dragging.
import { $, setPressed, wire } from "../dom.js";

const LEAST_DRAG = 5; // pixels on screen; less is a click

export class Boxes {
  all = [];
  #stage;
  #view = null;
  #proposed = false;
  #drawing = true;

  constructor(stage) {
    this.#stage = stage;
    const element = $(".stage");
    element.classList.add("drawing");
    // In the capture phase, so that it comes before panning.
    element.addEventListener("pointerdown", (event) => this.#begin(event), { capture: true });
    wire({
      draw: () => setPressed("draw", (this.#drawing = element.classList.toggle("drawing"))),
      erase: () => {
        this.all = this.all.slice(0, -1);
        this.#draw();
      },
    });
  }

  open(item) {
    const own = item.drawn ?? (item.boxes.length ? item.boxes : null);
    this.#view = item.view;
    this.#proposed = !own;
    this.all = own ?? (item.proposal?.box ? [item.proposal.box] : []);
    this.#draw();
  }

  close() {
    this.#view = null;
  }

  #draw(boxes = this.all) {
    if (!this.#view) return;
    this.#stage.mark(this.#view.width, this.#view.height, boxes, this.#proposed ? "found" : "drawn");
    $('[data-do="erase"]').disabled = !boxes.length;
  }

  #begin(down) {
    if (!this.#drawing || !this.#view || down.button || !down.target.closest(".picture")) return;
    down.stopPropagation();
    down.preventDefault();
    const view = this.#view;
    const [x0, y0] = this.#stage.pixelAt(down);
    const others = this.#proposed ? [] : this.all; // a drawn box replaces the model's
    const drag = new AbortController();
    const move = (event) => {
      const far = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= LEAST_DRAG;
      const [x, y] = this.#stage.pixelAt(event);
      if (!far || x === x0 || y === y0 || view !== this.#view) return;
      this.#proposed = false;
      this.all = [...others, [Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)]];
      this.#draw();
    };
    addEventListener("pointermove", move, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
  }
}
