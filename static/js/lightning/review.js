// The review page's view of a lightning sample.
import { $, $$, html } from "../dom.js";
import { peek, picture } from "../pictures.js";
import { review } from "../review/review.js";
import { addressOf, clamp, Frames } from "./frames.js";
import { Trace } from "./trace.js";

// Someone pressing faster than this is not looking at the small frames, so they are not fetched.
const DWELL_MS = 150;

const thumbs = $$("#three button");
const trace = new Trace($("#trace"), (frame) => frames.go(frame, false));
const frames = new Frames((frame, composite) => {
  trace.mark(frame, [view]);
  for (const thumb of thumbs) thumb.ariaCurrent = !composite && frame === frameOf(view, thumb);
});
let view = null;
let dwelling;

const frameOf = (sample, thumb) => clamp(sample, sample.frame + Number(thumb.dataset.step));
const plainFrame = (sample, thumb) => addressOf(sample, "frame", frameOf(sample, thumb));

function showThumbs(fetching) {
  for (const thumb of thumbs) {
    const src = plainFrame(view, thumb);
    if ($("img", thumb)?.getAttribute("src") === src) continue;
    $("img", thumb)?.remove();
    if (fetching || peek(src)?.ready) thumb.prepend(html("img", { src, alt: "", decoding: "async" }));
  }
}

for (const thumb of thumbs) thumb.addEventListener("click", () => frames.go(frameOf(view, thumb), false));

review({
  stage: frames.stage,
  pictureOf: ({ view }) => addressOf(view, "tsc", view.frame),

  show(item, next) {
    view = item.view;
    trace.plot(view.trace);
    frames.stage.mark(view.width, view.height, view.box ? [view.box] : []);
    frames.open(view, view.frame);
    showThumbs(false);
    clearTimeout(dwelling);
    dwelling = setTimeout(() => {
      showThumbs(true);
      for (const sample of next ? [view, next.view] : [view]) {
        for (const thumb of thumbs) picture(plainFrame(sample, thumb));
      }
    }, DWELL_MS);
  },

  clear() {
    clearTimeout(dwelling);
    frames.close();
  },
});
