// Setting a view up: drag round a landmark to add it, and click one to change it.
import { api } from "../api.js";
import { $, notify } from "../dom.js";
import { dragBoxes } from "../dragging.js";
import { attempt, onSubmit } from "../forms.js";
import "../keys.js";
import { refresh } from "../live.js";
import { picture } from "../pictures.js";
import { Stage } from "../stage.js";
import { distance } from "./distances.js";
import { markAt, markers } from "./markers.js";

const { view, pictures, width, height } = $("#view").dataset;
const path = `views/${view}/landmarks/`;
const form = $("#landmark form");
const stage = new Stage(showPicture);
let landmarks = [];
let editing = null; // {box, replaces}
let moving = null; // the landmark that the next drag is for

async function showPicture() {
  const { image, ready } = await picture(`${pictures}picture.${stage.zoomed ? "png" : "jpg"}`).loaded;
  if (!ready) return;
  image.alt = "The view";
  stage.show(image);
  stage.calibrate(image);
}

function draw(box = editing?.box) {
  if (!pictures) return;
  const marks = landmarks.filter((one) => one.box).map((one) => ({ ...one, text: distance(one.distance), classes: "visible" }));
  stage.draw(...markers(box ? [...marks, { box, text: "", classes: "selected" }] : marks, stage.grain));
}

async function load() {
  landmarks = await api("GET", path);
  draw();
}

function edit(landmark, box = landmark.box) {
  editing = { box, replaces: landmark?.id ?? null };
  moving = null;
  form.reset();
  $(".error", form).textContent = "";
  for (const key of landmark ? ["name", "distance", "use"] : []) form.elements[key].value = landmark[key];
  $("#remove").hidden = $("#move").hidden = !landmark;
  $("#landmark").showModal();
}

async function save(...request) {
  await api(...request);
  $("#landmark").close();
  refresh();
  await load();
}

onSubmit(form, (fields) => save("POST", path, { ...fields, ...editing }));
$("#remove").addEventListener("click", () => attempt(form, () => save("DELETE", `${path}${editing.replaces}/`)));
$("#move").addEventListener("click", () => {
  moving = landmarks.find(({ id }) => id === editing.replaces);
  $("#landmark").close();
  notify(`Drag round ${moving.name}.`);
});
$("#landmark").addEventListener("close", () => {
  editing = null;
  draw();
});
$("#list").addEventListener("click", ({ target }) => {
  const landmark = landmarks.find(({ id }) => id === Number(target.closest("[data-landmark]")?.dataset.landmark));
  if (landmark) edit(landmark);
});

if (pictures) {
  stage.mark(Number(width), Number(height), []);
  $(".picture").addEventListener("rescale", () => draw());
  dragBoxes(stage, {
    begin: () => true,
    move: draw,
    end: (box, pixel) => {
      const clicked = !box && markAt(landmarks.filter((one) => one.box), pixel, stage.grain);
      if (box) edit(moving, box);
      else if (clicked) edit(clicked);
    },
  });
  showPicture();
}
load();
