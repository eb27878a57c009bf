// Boxes on the stage: a model's proposal, those saved with the item, or ones drawn by dragging.
import { $, wire } from "../dom.js";
import { dragBoxes } from "../dragging.js";

export class Boxes {
  all = [];
  #stage;
  #view = null;
  #proposed = false;

  constructor(stage) {
    this.#stage = stage;
    let before;
    dragBoxes(stage, {
      begin: () => {
        before = { all: this.all, proposed: this.#proposed };
        return this.#view;
      },
      move: (box, view) => {
        if (view !== this.#view) return;
        this.#proposed = !box && before.proposed;
        // A drawn box replaces the model's.
        this.all = box ? [...(before.proposed ? [] : before.all), box] : before.all;
        this.#draw();
      },
    });
    wire({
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
}
