// The observer's console.
import { api } from "../api.js";
import { $, fieldsOf, html, notify, setPressed, wire } from "../dom.js";
import "../keys.js";
import { picture } from "../pictures.js";
import { Heat } from "../review/heat.js";
import { Outbox } from "../review/outbox.js";
import { showSaving } from "../review/saving.js";
import { Stage } from "../stage.js";
import { distance, MILE } from "./distances.js";
import { markAt, markers } from "./markers.js";
import * as panels from "./panels.js";
import { stateOf, Work } from "./work.js";

const CHECK_MS = 3000;
const TAP_PIXELS = 6;

const { scope } = $("#console").dataset;
const stage = new Stage(() => drawPicture());
const heat = new Heat(stage);
const noPicture = html("img", { alt: "" });
let failure = null;
const outbox = new Outbox(scope, {
  changed: () => showSaving(outbox.entries.length, outbox.failure ?? failure),
  refused: (reason) => notify(`Not saved: ${reason}`, "error"),
});
let work = null;
let view = null;
let selected = null;
let heated = null;
let takenAt; // by this clock, so that pictures go on ageing while the server is away
let news = null; // the query for what has been announced
let publishing = false;

// What the machine has delivered, as against what the observer has done.
const delivered = (scan) => JSON.stringify(scan.views.map((one) => [one.pictures, one.landmarks.map(({ item, proposed }) => [item, proposed])]));
const judged = (scan) => JSON.stringify([scan.reports.length, scan.views.flatMap((one) => one.landmarks.map(({ label }) => label))]);

async function open(query) {
  await outbox.flush();
  const scan = await api("GET", `console/?${query}`);
  const item = Number(new URLSearchParams(query).get("item"));
  const opened = new Work(scan, outbox, scope, () => opened === work && draw());
  await opened.compute();
  work = opened;
  news = null;
  history.replaceState(null, "", `?scan=${scan.id}`);
  panels.buildStrip(scan.views, look);
  for (const { pictures } of scan.views) if (pictures) picture(`${pictures}picture.jpg`);
  $("#curtain").hidden = true;
  $("#console").classList.remove("vacant");
  takenAt = Date.now() - 1000 * scan.age_seconds;
  showAge();
  const first = work.landmarks.find((one) => one.item === item) ?? work.pressing[0];
  if (first) select(first);
  else look(scan.views.find(({ id }) => id === view?.id) ?? scan.views[0]);
}

function look(next) {
  // Where the view stops being clear is where the eye is needed.
  const edge = next.landmarks.find((one) => stateOf(one) !== "visible") ?? next.landmarks.at(-1);
  select(edge, next);
}

function select(landmark, within = work.scan.views.find(({ id }) => id === landmark.view)) {
  if (within !== view) stage.fit();
  [view, selected] = [within, landmark];
  draw();
}

function draw() {
  drawPicture();
  panels.showStrip(work, view);
  panels.showReport(work, view);
  panels.showLandmarks(work, view, selected, { select, toggle });
  panels.showPatches(view, selected, work.scan.units);
  const faults = [...panels.faultsOf(view, work), view.note].filter(Boolean).join("; ");
  $("#faults").textContent = faults && `${view.direction}: ${faults}`;
  $("#faults").hidden = !faults;
  $('[data-do="undo"]').disabled = !work.canUndo;
  setPressed("unusable", work.draft.unusable.includes(view.id));
  $('[data-do="heat"]').hidden = !work.landmarks.some(({ patch }) => patch);
  if (heated !== selected) heat.show(selected && { id: selected.item, proposal: selected.patch, heatBox: selected.patch });
  heated = selected;
  if (selected) $(".picture").dataset.item = selected.item;
  else $(".picture").removeAttribute("data-item");
}

function marks() {
  return view.landmarks
    .filter(({ box }) => box)
    .map((landmark) => {
      const [x, y, width, height] = landmark.box;
      const state = stateOf(landmark);
      const doubt = landmark.doubtful && !landmark.label && state;
      return {
        landmark,
        box: [x + view.shift[0], y + view.shift[1], width, height],
        text: `${panels.SIGNS[state]} ${distance(landmark.distance, work.scan.units)}${doubt ? " ?" : ""}`,
        classes: [state, doubt && "doubtful", landmark === selected && "selected"].filter(Boolean).join(" "),
      };
    });
}

function drawPicture() {
  if (!view) return;
  const asked = view;
  let image = noPicture;
  for (const form of view.pictures ? ["jpg", ...(stage.zoomed ? ["png"] : [])] : []) {
    const entry = picture(`${view.pictures}picture.${form}`);
    if (entry.ready) image = Object.assign(entry.image, { alt: `The view towards ${view.direction}` });
    else entry.loaded.then(({ ready }) => ready && asked === view && drawPicture());
  }
  stage.show(image);
  if (image !== noPicture) stage.calibrate(image);
  const shown = view.width ? marks() : [];
  stage.mark(view.width || 16, view.height || 9, shown.filter((mark) => mark.landmark === selected).map(({ box }) => box));
  stage.draw(...markers(shown, stage.grain));
}

function toggle(landmark, { shiftKey } = {}) {
  if (!landmark) return;
  selected = landmark;
  if (shiftKey) return upToHere();
  work.set([[landmark, stateOf(landmark) === "visible" ? "obscured" : "visible"]]);
}

function upToHere() {
  if (selected) work.set(view.landmarks.map((one) => [one, one.distance <= selected.distance ? "visible" : "obscured"]));
}

function judge(state) {
  if (!selected) return;
  const [done, pressing] = [selected, work.pressing];
  work.set([[done, state]]);
  const next = pressing.includes(done) && pressing.find((one) => one !== done);
  select(next || (view.landmarks[view.landmarks.indexOf(done) + 1] ?? done));
}

const neighbour = (list, one, step) => list.at((list.indexOf(one) + step) % list.length);

async function publish(override) {
  const last = work.scan.reports.at(-1);
  if (publishing) return;
  if (last && !override && !work.touched && !last.reason && last.metar === work.preview?.report.metar) return notify("Already published.");
  publishing = true;
  try {
    const report = await work.publish(override);
    notify(`Published ${work.scan.units === "miles" ? report.statute_miles : report.metar}`);
    $("#override").close();
    draw();
  } catch (error) {
    if (override) $("#override .error").textContent = error.message;
    else notify(`Not published: ${error.message}`, "error");
  }
  publishing = false;
}

function showAge() {
  const { station_name: name, time, stale_after_seconds: limit, busy } = work.scan;
  const age = (Date.now() - takenAt) / 1000;
  const stale = age > limit;
  const minutes = Math.max(0, Math.round(age / 60));
  const old = minutes < 120 ? `${minutes} min` : minutes < 2880 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
  $("#when").textContent = `${name}, ${time.slice(0, 16).replace("T", " ")} UTC, ${old} ago${busy ? ", pre-labelling" : ""}`;
  $("#stale").textContent = `Stale: these pictures are ${old} old`;
  $("#stale").hidden = !stale;
  $(".stage").classList.toggle("old", stale);
  $('[data-do="news"]').hidden = !news;
}

async function check() {
  try {
    if (!work) await open(location.search.slice(1));
    else if (!document.hidden) {
      const [asked, edits, saved] = [work, work.edits, !outbox.entries.length];
      const scan = await api("GET", `console/?scan=${work.scan.id}`);
      // Otherwise the answer may lack this observer's own latest changes.
      if (asked === work && edits === work.edits && saved && !publishing) await announce(scan);
    }
    failure = null;
  } catch (error) {
    if (work) failure = error;
    else $("#curtain h2").textContent = error.message;
  }
  if (work) showAge();
  showSaving(outbox.entries.length, outbox.failure ?? failure);
  setTimeout(check, !work || work.scan.busy ? CHECK_MS / 4 : CHECK_MS);
}

async function announce(scan) {
  const changed = delivered(scan) !== delivered(work.scan);
  const corrected = judged(scan) !== judged(work.scan);
  // Nothing changes under an observer's hands. An untouched scan takes in the proposals that it
  // was waiting for, and what a colleague has decided.
  if (!work.touched && ((changed && work.scan.busy && !scan.busy) || corrected)) return open(`scan=${scan.id}`);
  work.scan.busy = scan.busy;
  const more = (changed && !scan.busy) || corrected;
  news = (more && `scan=${scan.id}`) || (scan.latest !== scan.id && `station=${scan.station}`) || null;
  const about = corrected ? "Someone else has changed this scan" : "This scan has more to show";
  $('[data-do="news"] span').textContent = more ? about : "A newer scan has arrived";
  work.compute();
}

const actions = {
  left: () => look(neighbour(work.scan.views, view, -1)),
  right: () => look(neighbour(work.scan.views, view, 1)),
  nearer: () => selected && select(neighbour(view.landmarks, selected, -1)),
  farther: () => selected && select(neighbour(view.landmarks, selected, 1)),
  doubt: () => work.pressing.length && select(neighbour(work.pressing, selected, 1)),
  toggle: () => toggle(selected),
  visible: () => judge("visible"),
  obscured: () => judge("obscured"),
  "up-to": upToHere,
  undo: () => work.undo(),
  unusable: () => {
    const { unusable } = work.draft;
    work.change({ unusable: unusable.includes(view.id) ? unusable.filter((id) => id !== view.id) : [...unusable, view.id] });
  },
  override: () => {
    $("#override form").reset();
    $("#override .error").textContent = "";
    $("#override-unit").textContent = work.scan.units === "miles" ? "statute miles" : "metres";
    $("#override").showModal();
  },
  publish: () => publish(null),
  news: () => open(news),
};
wire(Object.fromEntries(Object.entries(actions).map(([name, act]) => [name, () => work && act()])));

$("#override form").addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = fieldsOf(event.target);
  // Upwards, or a mile's fraction would fall just short of its own step.
  const metres = (value) => value && Math.ceil(value * (work.scan.units === "miles" ? MILE : 1));
  publish({ ...fields, prevailing: metres(fields.prevailing), minimum: metres(fields.minimum) });
});

$(".picture").addEventListener("rescale", drawPicture);
let down = null; // a second finger makes it a pinch, and no tap
$(".stage").addEventListener("pointerdown", (event) => (down = event.isPrimary && event.target.closest(".picture:not(.unmarked)") && event), { capture: true });
$(".stage").addEventListener("pointerup", (up) => {
  if (!view || !down || up.button || Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > TAP_PIXELS) return;
  toggle(markAt(marks(), stage.pixelAt(up), stage.grain)?.landmark, up);
});

check();
