// An item's history, in its dialog.
import { api } from "./api.js";
import { $, html } from "./dom.js";

const STATES = { waiting: "Waiting for a label", flagged: "Flagged", withdrawn: "Withdrawn by screening" };
const MACHINES = { rule: "A rule", model: "A model", import: "An import", "": "Skysift" };
const ACTIONS = { undo: "Undid, back to: ", revert: "Reverted, back to: ", confirm: "Confirmed " };

function row({ time, who, action, state, label, boxes, comment, blind, undone }) {
  const what = (ACTIONS[action] ?? "") + (label ?? STATES[state]);
  const notes = [boxes.length && (boxes.length > 1 ? `${boxes.length} boxes` : "1 box"), blind && "blind", undone && "undone", comment];
  return html(
    "tr",
    {},
    html("td", {}, time.slice(0, 19).replace("T", " ")),
    html("td", {}, action ? who : MACHINES[who]),
    html("td", { class: "file" }, html(undone ? "s" : "span", {}, what), " ", html("span", { class: "muted" }, notes.filter(Boolean).join(" · "))),
  );
}

export async function showHistory(item) {
  const note = (text) => [html("tr", {}, html("td", { colspan: 3, class: "muted" }, text))];
  $("#history-title").textContent = item.view.file;
  $("#history tbody").replaceChildren(...note("Loading…"));
  $("#history").showModal();
  const rows = await api("GET", `items/${item.id}/history/`).then(
    (events) => (events.length ? events.map(row) : note("Nobody has labelled it yet.")),
    (error) => note(error.message),
  );
  $("#history tbody").replaceChildren(...rows);
}
