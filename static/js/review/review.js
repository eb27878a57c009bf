// The review loop. A press moves on at once, and its save follows.
import { api, newId } from "../api.js";
import { $, $$, count, notify, wire } from "../dom.js";
import { showHistory } from "../history.js";
import "../keys.js";
import { picture, whyMissing } from "../pictures.js";
import { Buffer } from "./buffer.js";
import { Heat } from "./heat.js";
import { Outbox } from "./outbox.js";
import { showSaving } from "./saving.js";
import * as screen from "./screen.js";
import { Steps } from "./steps.js";

const PRELOADED = 16;
const RELOAD_MS = 2000;

/**
 * Start reviewing with a workflow's viewer, which has:
 *   pictureOf(item)   the address of the item's main picture
 *   show(item, next)  called once that picture is decoded; `next` may be undefined
 *   clear()           optional
 *   stage
 *   thumbnailOf(item) optional: for the other items of its unit
 *   marks()           optional: what else to save with the label, such as boxes
 */
export function review(viewer) {
  const { scope } = $("#review").dataset;
  const query = new URLSearchParams(location.search);
  const single = Number(query.get("item"));
  const flagged = query.has("flagged");
  const steps = new Steps(scope);
  const outbox = new Outbox(scope, {
    changed: showStatus,
    refused: (reason) => {
      notify(`Not saved: ${reason}`, "error");
      if (!single) buffer.refill();
    },
  });
  const buffer = new Buffer(outbox, flagged, () => (current() === onShow && onShow ? preload() : draw()));
  const heat = new Heat(viewer.stage);
  let chosen = null; // the id of an item that was picked out of turn
  let onShow = null;
  let flagging = null;

  function current() {
    const items = buffer.units[0]?.items ?? [];
    return items.find(({ id }) => id === chosen) ?? items.find(({ todo }) => todo);
  }

  function choose(item) {
    chosen = item?.id ?? chosen;
    draw();
  }

  const upcoming = () => buffer.units.flatMap(({ items }) => items.filter(({ todo }) => todo));

  function preload() {
    for (const item of upcoming().slice(0, PRELOADED)) picture(viewer.pictureOf(item));
    showStatus();
  }

  function draw() {
    const item = current();
    const entry = item && picture(viewer.pictureOf(item));
    onShow = entry?.ready ? item : null;
    screen.showChoices(item);
    screen.showSiblings(buffer.units[0], item, viewer.thumbnailOf ?? viewer.pictureOf, choose);
    if (onShow) {
      screen.showItem(item);
      viewer.show(item, upcoming().find((other) => other !== item));
      heat.show(item);
    } else {
      viewer.clear?.();
      if (item) awaitPicture(item, entry);
      else showEnd();
    }
    preload();
  }

  async function awaitPicture(item, entry) {
    if ($("#curtain h2").textContent !== "No picture" || $("#curtain").hidden) screen.showCurtain("Loading…");
    if ((await entry.loaded).failed) {
      const reason = await whyMissing(viewer.pictureOf(item));
      if (current() === item && !onShow) screen.showCurtain("No picture", reason);
      await new Promise((resolve) => setTimeout(resolve, RELOAD_MS));
    }
    if (current() === item && !onShow) draw();
  }

  function showEnd() {
    const { drained, failure, skipped, waiting } = buffer;
    if (single) screen.showCurtain("Done", "Go back to carry on where you were.", { waysOn: true });
    else if (failure) screen.showCurtain("Cannot fetch more", `${failure.message} Trying again.`);
    else if (!drained) screen.showCurtain("Loading…");
    else {
      const rest = waiting ? `${count(waiting, "item")} with other people${skipped ? " or skipped" : ""}. ` : "";
      screen.showCurtain("Nothing left for you", `${rest}New ones appear here by themselves.`, { waysOn: true, skipped });
    }
  }

  function showStatus() {
    showSaving(outbox.entries.length, outbox.failure ?? buffer.failure);
    $('[data-do="undo"]').disabled = steps.empty;
    if (buffer.waiting === null) return;
    $("#left").textContent = `${buffer.waiting.toLocaleString("en")} ${flagged ? "flagged" : "to go"}`;
  }

  /** Send a press on the first unit's `items`, which then look like `result`. */
  function press(fields, items, result) {
    const unit = buffer.units[0];
    const id = newId();
    const finished = result ? items.filter(({ todo }) => todo).length : 0;
    steps.push({ id, unit, item: current().id, finished, boxes: fields.boxes });
    buffer.touch(unit, -finished);
    outbox.add({ id, items: items.map((item) => item.id), ...fields }, unit.id);
    for (const item of items) Object.assign(item, { todo: false, by: "" }, result);
    if (!result || !unit.items.some(({ todo }) => todo)) buffer.units.shift();
    chosen = null;
    draw();
    if (!single) buffer.topUp();
  }

  function label(button, shiftKey) {
    if (!onShow) return; // nobody labels what they have not seen
    const together = shiftKey || $("#together").ariaPressed === "true";
    const items = buffer.units[0].items.filter((item) => item === onShow || (together && item.todo));
    const marks = viewer.marks?.() ?? {};
    screen.acknowledge(button);
    // By number, which still holds if the class is renamed before this is saved.
    const fields = { kind: "label", label_id: Number(button.dataset.number), ...marks };
    press(fields, items, { state: "labelled", label: button.dataset.label, ...marks });
  }

  function undo() {
    const step = steps.pop();
    // Boxes that were drawn come back too: the mistake was probably in the class alone.
    step.unit.items.find(({ id }) => id === step.item).drawn = step.boxes;
    buffer.touch(step.unit, step.finished);
    outbox.add({ id: newId(), kind: "undo", undoes: step.id }, step.unit.id);
    buffer.units = [step.unit, ...buffer.units.filter(({ id }) => id !== step.unit.id)];
    choose({ id: step.item });
  }

  function neighbour(step) {
    const items = buffer.units[0]?.items ?? [];
    choose(items[items.indexOf(current()) + step]);
  }

  for (const button of $$("[data-label]")) {
    button.addEventListener("click", ({ shiftKey }) => label(button, shiftKey));
  }
  $("#together").addEventListener("click", ({ currentTarget: button }) => {
    button.ariaPressed = button.ariaPressed !== "true";
  });
  wire({
    undo,
    history: () => outbox.flush().then(() => onShow && showHistory(onShow)),
    confirm: ({ shiftKey }) => label(screen.buttonFor(current()), shiftKey),
    skip: () => press({ kind: "skip" }, [current()], null),
    flag: () => {
      flagging = current();
      $("#flag form").reset();
      $("#flag").showModal();
    },
    earlier: () => neighbour(-1),
    later: () => neighbour(1),
  });
  $('[data-do="flag"]').hidden = flagged;
  $("#flag form").addEventListener("submit", (event) => {
    event.preventDefault();
    $("#flag").close();
    const comment = event.target.elements.comment.value;
    if (flagging !== current()) notify("Not flagged: someone else has taken that item.", "error");
    else press({ kind: "flag", comment }, [flagging], { state: "flagged", label: null, comment });
  });
  $("#unskip").addEventListener("click", async () => {
    await outbox.flush();
    await api("DELETE", "queue/skips/");
    buffer.refill();
  });
  addEventListener("pagehide", () => buffer.release());

  async function openSingle() {
    try {
      await outbox.flush();
      const unit = await api("POST", `items/${single}/claim/`);
      for (const item of unit.items) item.todo = item.id === single;
      buffer.units = [unit];
      draw();
    } catch (error) {
      screen.showCurtain("Cannot open this item", error.message, { waysOn: true });
    }
  }

  screen.showChoices(null);
  if (single) openSingle();
  else buffer.start();
}
