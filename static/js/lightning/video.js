// The video page: look through any frame, and add a flash that screening missed.
import { api, newId, undoNow } from "../api.js";
import { $, $$, notify, wire } from "../dom.js";
import "../keys.js";
import { refresh } from "../live.js";
import { Frames } from "./frames.js";
import { Trace } from "./trace.js";

const path = `videos/${$("#video").dataset.video}/`;
const presses = new Set();
let video;
let samples;

const trace = new Trace($("#trace"), (frame) => frames.go(frame), { zooms: true });
const frames = new Frames((frame) => {
  trace.mark(frame, samples.filter(({ box, label }) => box || label !== "None"));
  const here = samples.find(({ first, last }) => first <= frame && frame <= last);
  frames.stage.mark(video.width, video.height, here?.box ? [here.box] : []);
});

function goToAddress() {
  const asked = Number.parseInt(location.hash.slice(1), 10);
  frames.go(Number.isNaN(asked) ? (samples.find(({ box }) => box)?.frame ?? 0) : asked);
}

async function changed(message) {
  notify(message);
  $('[data-do="undo"]').disabled = !presses.size;
  refresh();
  samples = await api("GET", `${path}samples/`);
  frames.go(frames.frame);
}

async function add(label) {
  const frame = frames.seen;
  if (frame === null) return;
  const id = newId();
  const sample = await api("POST", `${path}samples/`, { id, frame, label });
  presses.add(id);
  await changed(`${sample.frame === frame ? "Frame" : "The pulse at frame"} ${sample.frame} is labelled ${label}.`);
}

async function undo() {
  const press = [...presses].at(-1);
  await undoNow(press);
  presses.delete(press);
  await changed("Undone.");
}

for (const button of $$("[data-label]")) button.addEventListener("click", () => add(button.dataset.label));
wire({ undo });
addEventListener("hashchange", goToAddress);
// The address may already name the frame that is clicked, and then it does not change.
$("#samples").addEventListener("click", ({ target }) => {
  if (target.closest("a")?.href === location.href) goToAddress();
});

let points;
const parts = Promise.all(["", "samples/", "trace/"].map((part) => api("GET", path + part)));
[video, samples, points] = await parts.finally(() => ($("#curtain").hidden = true));
trace.plot(points);
frames.open(video);
goToAddress();
