// Dragging thresholds, and seeing at once what they would do.
import { api } from "../api.js";
import { $, html, notify } from "../dom.js";
import { refreshSoon } from "../live.js";
import { Histogram } from "./histogram.js";

const KEYS = ["fq1", "fq2", "pulse"];
const LISTED = 50;
const { camera, videos: videoPages } = $("#tuning").dataset;
const path = `cameras/${camera}/`;
const number = (value) => value.toLocaleString("en");

$("#zones").append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((value) => html("option", { value })));

const tuning = await api("GET", `${path}tuning/`);
const videos = new Map(tuning.videos.map((video) => [video.id, video]));
const flashes = tuning.labelled.filter(({ lightning }) => lightning);
let thresholds = { ...tuning.thresholds };

// The server's rule, repeated here so that dragging needs no round trip.
const passes = (video, score, { fq1, fq2, pulse }) =>
  video.fq1 >= fq1 && video.fq2 >= fq2 && score !== null && score >= pulse;

function outcome(tried) {
  const result = { videos: 0, pulses: 0 };
  for (const video of tuning.videos) {
    let pulses = 0;
    for (const score of video.pulses) pulses += passes(video, score, tried);
    result.videos += pulses > 0;
    result.pulses += pulses;
  }
  return result;
}

const plots = KEYS.map((key) => {
  const values = tuning.videos.flatMap((video) => (key === "pulse" ? video.pulses : video[key]));
  const marks = tuning.labelled
    .map(({ video, score, lightning }) => ({ value: key === "pulse" ? score : videos.get(video)[key], lightning }))
    .filter(({ value }) => value !== null);
  const include = [tuning.thresholds[key], tuning.defaults[key]];
  return new Histogram($(`[data-plot="${key}"]`), { values, marks, include }, (value) => show({ [key]: value }));
});

function show(changes = {}) {
  thresholds = { ...thresholds, ...changes };
  KEYS.forEach((key, place) => plots[place].show(thresholds[key]));
  const [now, would] = [tuning.thresholds, thresholds].map(outcome);
  const lost = flashes.filter(({ video, score }) => !passes(videos.get(video), score, thresholds));
  $("#would-videos").textContent = number(would.videos);
  $("#now-videos").textContent = `of ${number(videos.size)}; now ${number(now.videos)}`;
  $("#would-pulses").textContent = number(would.pulses);
  $("#now-pulses").textContent = `now ${number(now.pulses)}`;
  $("#would-lose").textContent = number(lost.length);
  $("#confirmed").textContent = `of ${number(flashes.length)} confirmed`;
  $("#lost").replaceChildren(
    ...lost.slice(0, LISTED).map(({ video, file, frame, label, score }) => {
      const link = html("a", { href: `${videoPages}${video}/#${frame}` }, `${file}, frame ${frame}`);
      return html("li", {}, link, `: ${label}, ${score === null ? "not found at any threshold" : `score ${score.toFixed(1)}`}`);
    }),
    ...(lost.length > LISTED ? [html("li", {}, `and ${number(lost.length - LISTED)} more`)] : []),
  );
  $("#apply").disabled = KEYS.every((key) => thresholds[key] === tuning.thresholds[key]);
}

$("#reason").textContent = tuning.suggestion.reason;
$("#suggest").disabled = !tuning.suggestion.thresholds;
$("#suggest").addEventListener("click", () => show(tuning.suggestion.thresholds));
$("#defaults").addEventListener("click", () => show(tuning.defaults));
$("#apply").addEventListener("click", async () => {
  tuning.thresholds = (await api("PATCH", path, { thresholds })).thresholds;
  notify("Thresholds applied.");
  refreshSoon();
  show();
});
$(videos.size ? "#plots" : "#nothing").hidden = false;
show();
