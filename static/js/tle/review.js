// The review page's view of a TLE image.
import { setPressed, wire } from "../dom.js";
import { picture } from "../pictures.js";
import { review } from "../review/review.js";
import { Stage } from "../stage.js";
import { Boxes } from "./boxes.js";

const stage = new Stage(draw);
const boxes = new Boxes(stage);
let view = null;
let filtered = false;

const addressOf = ({ pictures }, form = "jpg") => `${pictures}${filtered ? "filtered" : "picture"}.${form}`;

/** Show the best picture that is at hand, and again when a better one arrives. */
function draw() {
  if (!view) return;
  const asked = view;
  for (const form of stage.zoomed ? ["jpg", "png"] : ["jpg"]) {
    const entry = picture(addressOf(view, form));
    entry.image.alt = view.file;
    if (entry.ready) stage.show(entry.image);
    else entry.loaded.then(({ ready }) => ready && view === asked && draw());
  }
}

wire({
  filter: () => {
    setPressed("filter", (filtered = !filtered));
    draw();
  },
});

review({
  stage,
  pictureOf: (item) => addressOf(item.view),
  marks: () => ({ boxes: boxes.all }),

  show(item) {
    view = item.view;
    stage.fit();
    boxes.open(item);
    draw();
    stage.calibrate(picture(addressOf(view)).image);
  },

  clear() {
    view = null;
    boxes.close();
  },
});
