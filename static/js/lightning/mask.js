// Drawing what screening should ignore. Corners are shares of the picture's width and height.
import { api } from "../api.js";
import { $, notify, svg } from "../dom.js";
import { refresh } from "../live.js";

const SNAP_PIXELS = 12;
const CIRCLE_CORNERS = 72;

function start(canvas) {
  const polygons = JSON.parse($("#mask-polygons").textContent);
  let saved = JSON.stringify(polygons);
  let corners = [];
  let circling = false;

  function draw() {
    canvas.replaceChildren(
      ...polygons.map((polygon) => svg("polygon", { points: polygon.join(" ") })),
      svg("polyline", { points: corners.join(" ") }),
      ...corners.map((corner) => svg("polyline", { class: "corner", points: `${corner} ${corner}` })),
    );
    $("#circle").ariaPressed = circling;
    $("#close-shape").disabled = corners.length < 3;
    $("#take-back").disabled = !corners.length && !polygons.length;
    $("#save-mask").disabled = corners.length < 3 && JSON.stringify(polygons) === saved;
    $("#mask-hint").textContent = circling
      ? `For an all-sky camera. Click the ${corners.length ? "rim" : "centre"} of the sky.`
      : "Click the corners of what screening should ignore, such as a road or a clock.";
  }

  function close() {
    if (corners.length >= 3) polygons.push(corners);
    corners = [];
    draw();
  }

  canvas.addEventListener("click", ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const corner = [snap(clientX - left, width), snap(clientY - top, height)];
    const [x, y] = corners[0] ?? corner;
    const distance = Math.hypot((corner[0] - x) * width, (corner[1] - y) * height);
    if (circling && corners.length) {
      corners = outside([x, y], [distance / width, distance / height]);
      circling = false;
      close();
    } else if (corners.length >= 3 && distance < SNAP_PIXELS) close();
    else {
      corners.push(corner);
      draw();
    }
  });
  $("#close-shape").addEventListener("click", close);
  $("#circle").addEventListener("click", () => {
    circling = !circling;
    close();
  });
  $("#take-back").addEventListener("click", () => {
    (corners.length ? corners : polygons).pop();
    draw();
  });
  $("#save-mask").addEventListener("click", async () => {
    close();
    await api("PATCH", `cameras/${$("#mask").dataset.camera}/`, { mask: polygons });
    saved = JSON.stringify(polygons);
    notify("Mask saved. It applies to videos from now on.");
    refresh();
    draw();
  });
  draw();
}

const within = (share) => Number(Math.min(1, Math.max(0, share)).toFixed(4));

/** Nobody can click exactly on an edge, and a sliver left there would still raise pulses. */
function snap(pixels, size) {
  if (pixels < SNAP_PIXELS) return 0;
  return pixels > size - SNAP_PIXELS ? 1 : within(pixels / size);
}

/** One polygon: the picture's border, and the circle as a hole reached along a slit. */
function outside([x, y], [across, down]) {
  const rim = Array.from({ length: CIRCLE_CORNERS + 1 }, (_, step) => {
    const angle = (2 * Math.PI * step) / CIRCLE_CORNERS;
    return [within(x - across * Math.cos(angle)), within(y + down * Math.sin(angle))];
  });
  return [[0, y], [0, 0], [1, 0], [1, 1], [0, 1], [0, y], ...rim];
}

if ($(".mask svg")) start($(".mask svg"));
