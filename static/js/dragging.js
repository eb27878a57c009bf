// Drawing a box on the stage by dragging. The Draw button switches between that and panning.
import { $, setPressed, wire } from "./dom.js";

const LEAST_DRAG = 5; // pixels on screen; less is a click

/** `begin()` returns nothing to refuse the drag, or a value that `move(box, value)` is given.
 *  A drag that is abandoned ends with a null box. */
export function dragBoxes(stage, { begin, move, end }) {
  const element = $(".stage");
  element.classList.add("drawing");
  wire({ draw: () => setPressed("draw", element.classList.toggle("drawing")) });

  let abandon = null;

  function start(down) {
    if (!down.isPrimary) return abandon?.(); // a second finger makes it a pinch
    if (!element.classList.contains("drawing") || down.button || !down.target.closest(".picture")) return;
    const value = begin();
    if (!value) return;
    const [x0, y0] = stage.pixelAt(down);
    const drag = new AbortController();
    let box = null;
    const follow = (event) => {
      const far = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= LEAST_DRAG;
      const [x, y] = stage.pixelAt(event);
      if (!far || x === x0 || y === y0) return;
      box = [Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0)];
      move(box, value);
    };
    const finish = () => {
      drag.abort();
      stage.pans = true;
      abandon = null;
    };
    abandon = () => {
      finish();
      if (box) move(null, value);
    };
    const stop = () => {
      finish();
      end?.(box, [x0, y0]);
    };
    stage.pans = false;
    addEventListener("pointermove", follow, { signal: drag.signal });
    addEventListener("pointerup", stop, { signal: drag.signal });
    addEventListener("pointercancel", abandon, { signal: drag.signal });
  }

  // In the capture phase, so that it comes before panning.
  element.addEventListener("pointerdown", start, { capture: true });
}
