// The Grad-CAM overlay. It stays on from one item to the next until it is switched off.
import { address } from "../api.js";
import { notify, setPressed, wire } from "../dom.js";

export class Heat {
  #stage;
  #item = null;
  #on = false;

  constructor(stage) {
    this.#stage = stage;
    wire({
      heat: () => {
        setPressed("heat", (this.#on = !this.#on));
        this.show(this.#item);
      },
    });
  }

  /** `item` has id and proposal, and a heatBox if the model saw only part of the picture. */
  async show(item) {
    this.#item = item;
    this.#stage.overlay(null);
    if (!this.#on || !item?.proposal || item.proposal.heat === false) return;
    const image = new Image();
    image.src = address(`items/${item.id}/heat/`);
    try {
      await image.decode();
      if (this.#on && this.#item === item) this.#stage.overlay(image, item.heatBox);
    } catch {
      notify("The heat map could not be loaded.", "error");
    }
  }
}
