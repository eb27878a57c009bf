// The review page's view of any workflow's item: its picture, and its box if it has one.
import { picture } from "../pictures.js";
import { Stage } from "../stage.js";
import { review } from "./review.js";

const stage = new Stage(() => {});

review({
  stage,
  pictureOf: (item) => item.view.picture,
  thumbnailOf: (item) => item.view.thumbnail,

  show({ view }) {
    const { image } = picture(view.picture);
    image.alt = view.file;
    stage.fit();
    stage.mark(view.width || image.naturalWidth, view.height || image.naturalHeight, view.box ? [view.box] : []);
    stage.show(image);
    stage.calibrate(image);
    if (view.box) stage.closeIn(view.box);
  },
});
