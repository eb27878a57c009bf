// Drawing a box on the stage by dragging. The Draw button switches between that and panning.
import { $, setPressed, wire } from "./dom.js";

const LEAST_DRAG = 5; // pixels on screen; less is a click

/** `begin()` returns nothing to refuse the drag, or a value that `move(box, value)` is given. */
export function dragBoxes(stage, { begin, move, end }) {
  const element = $(".stage");
  element.classList.add("drawing");
  wire({ draw: () => setPressed("draw", element.classList.toggle("drawing")) });

  function start(down) {
    if (!element.classList.contains("drawing") || down.button || !down.target.closest(".picture")) return;
    const value = begin();
    if (!value) return;
    down.stopPropagation();
    down.preventDefault();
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
    const stop = () => {
      drag.abort();
      end?.(box, [x0, y0]);
    };
    addEventListener("pointermove", follow, { signal: drag.signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, stop, { signal: drag.signal });
  }

  // In the capture phase, so that it comes before panning.
  element.addEventListener("pointerdown", start, { capture: true });
}
