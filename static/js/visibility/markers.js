// Landmarks drawn on a picture, at a size that stays the same on screen.
import { svg } from "../dom.js";

const TOUCH = 22; // pixels on screen round a landmark's centre that count as a tap on it
const TEXT = 12;

/** `marks` have box, text and classes. `grain` is pixels of the picture to one of the screen. */
export function markers(marks, grain) {
  const taken = [];
  return marks.map(({ box: [x, y, width, height], text, classes }) => {
    // A label goes above its box, and higher while another is in the way.
    const [centre, half] = [x + width / 2, (text.length * 3.6 + 3) * grain];
    let top = Math.max(y - 5 * grain, TEXT * grain);
    const crowded = ([other, reach, at]) => Math.abs(other - centre) < reach + half && Math.abs(at - top) < (TEXT + 1) * grain;
    while (taken.some(crowded) && top > 2 * TEXT * grain) top -= (TEXT + 2) * grain;
    taken.push([centre, half, top]);
    return svg(
      "g",
      { class: `marker ${classes}` },
      svg("line", { x1: centre, x2: centre, y1: top + 3 * grain, y2: y }),
      svg("rect", { x, y, width, height }),
      svg("text", { x: centre, y: top, "font-size": TEXT * grain, "stroke-width": 3 * grain }, text),
    );
  });
}

/** The mark meant by a tap at a pixel: the smallest box that holds it, else the nearest. */
export function markAt(marks, [x, y], grain) {
  const gap = ({ box: [left, top, width, height] }) =>
    Math.hypot(Math.max(left - x, 0, x - left - width), Math.max(top - y, 0, y - top - height));
  const near = marks.filter((mark) => gap(mark) < TOUCH * grain);
  return near.sort((a, b) => gap(a) - gap(b) || a.box[2] * a.box[3] - b.box[2] * b.box[3])[0];
}
