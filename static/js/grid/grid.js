// The grid: many items at once, labelled in bulk. The list stays still while it is labelled.
import { api, newId } from "../api.js";
import { $, $$, count, html, notify, setPressed, svg, wire } from "../dom.js";
import { showHistory } from "../history.js";
import "../keys.js";
import { Outbox } from "../review/outbox.js";
import { showSaving } from "../review/saving.js";
import { followFilters, query } from "./filters.js";
import { Selection } from "./selection.js";
import { Tiles, awaitsConfirming, emptyTile, paint } from "./tiles.js";
import { Wall } from "./wall.js";

const POLL_MS = 700;
const { scope, review } = $("#grid").dataset;
const numbers = new Map($$("[data-label]").map(({ dataset }) => [dataset.label, Number(dataset.number)]));
let ids = [];
let sets = []; // by place, the number of its set of near-duplicates
let more = false;
let selection = new Selection();
const steps = []; // what Z undoes
let loads = 0;
let unsent = 0;

const tiles = new Tiles(draw);
const wall = new Wall((place) => emptyTile(ids[place]), draw);
const outbox = new Outbox(scope, {
  changed() {
    showSaving((unsent = outbox.entries.length), outbox.failure);
    if (!unsent) tiles.outdate();
    draw();
  },
  refused: (reason) => notify(`Not saved: ${reason}`, "error"),
  saved: ({ disputes }) => disputes && notify(`${count(disputes, "item")} had another person's label, and went to a reviewer.`, "warning"),
});

const itemAt = (place) => tiles.get(ids[place]);
const selected = () => [...selection.places].map((place) => ids[place]);
const confirmable = () => wall.page.filter((place) => !selection.places.has(place) && numbers.has(awaitsConfirming(itemAt(place))?.label));

function draw() {
  const page = new Set(wall.page);
  const near = wall.tiles.sort(([one], [other]) => page.has(other) - page.has(one));
  for (const [place, tile] of near) {
    paint(tile, itemAt(place), sets.length ? `Set ${sets[place] + 1}` : "", page.has(place));
    tile.dataset.place = place;
    tile.ariaSelected = selection.places.has(place);
    tile.classList.toggle("marked", place === selection.mark);
    tile.classList.toggle("alternate", sets[place] % 2 === 1);
  }
  wall.element.ariaActiveDescendantElement = $(".marked");
  // What is on its way would otherwise be painted over with the server's older answer.
  tiles.fetch(near.map(([place]) => ids[place]).filter((id) => !unsent || tiles.get(id) === undefined));
  const { size } = selection.places;
  const counts = `${more ? "The first " : ""}${count(ids.length, "item")}${size ? `, ${size.toLocaleString("en")} selected` : ""}`;
  if ($("#counts").textContent !== counts) $("#counts").textContent = counts;
  const marked = itemAt(selection.mark);
  const confirming = confirmable().length;
  $('[data-do="confirm"] span')?.replaceChildren(confirming ? "Confirm this page" : "Next page");
  const able = { none: size, gold: size, all: ids.length, details: marked, similar: marked, confirm: confirming || wall.page.at(-1) < ids.length - 1, undo: steps.length };
  for (const button of $$("[data-do]")) if (button.dataset.do in able) button.disabled = !able[button.dataset.do];
  for (const button of $$("[data-label]")) button.disabled = !size;
}

function showCurtain(title, text = "", job = null) {
  $("#curtain").hidden = !title;
  $("#curtain h2").textContent = title;
  $("#curtain p").textContent = text;
  Object.assign($("#curtain progress"), { hidden: !job, value: job?.progress ?? 0 });
  wall.element.hidden = Boolean(title);
}

function display(answer) {
  ({ ids, more } = answer);
  sets = answer.sets.flatMap((size, number) => Array(size).fill(number));
  selection = new Selection();
  for (const step of steps) step.place = null;
  tiles.outdate();
  wall.reset(ids.length);
}

async function load(again = false) {
  const mine = ++loads;
  if (!again) showCurtain("Loading…");
  display({ ids: [], sets: [], more: false });
  try {
    await outbox.flush();
    const answer = await api("GET", `items/ids/?${query()}`);
    if (mine !== loads) return;
    if (answer.job?.error) showCurtain("Cannot compare the pictures", `${answer.job.error}. Try again in a few minutes.`);
    else if (answer.job) {
      showCurtain("Comparing pictures", answer.job.state === "queued" ? "Waiting for a worker." : "Each is read only once.", answer.job);
      setTimeout(() => mine === loads && load(true), POLL_MS);
    } else if (answer.ids.length) {
      showCurtain("");
      display(answer);
      if (!document.activeElement.matches("input")) wall.element.focus();
    } else if (query().get("order") === "copies") showCurtain("No near-duplicates");
    else showCurtain(...(query().size ? ["No item matches", "Loosen the filters, or clear them."] : ["No items yet", "They appear once files have been added, on the Overview page."]));
  } catch (error) {
    if (mine === loads) showCurtain("Cannot show these items", error.message);
  }
}

function press(fields, labelOf) {
  const id = newId();
  try {
    outbox.add({ id, seen: true, ...fields });
  } catch {
    notify("Not saved: too much is still waiting to be sent.", "error");
    return false;
  }
  const before = new Map(fields.items.filter((one) => tiles.get(one)).map((one) => [one, { ...tiles.get(one) }]));
  steps.push({ id, place: wall.page[0], size: fields.items.length, before });
  tiles.assume(fields.items, (item) => ({ state: "labelled", label: labelOf(item), by: "you" }));
  return true;
}

function label({ currentTarget: { dataset } }) {
  const items = selected();
  if (!press({ kind: "label", label_id: Number(dataset.number), items }, () => dataset.label)) return;
  notify(`${count(items.length, "item")} labelled ${dataset.label}.`);
  selection.clear();
  draw();
}

function confirm() {
  const places = confirmable();
  // Nobody labels what they have not seen. One whose picture failed is left waiting.
  const images = places.map((place) => $(`#item-${ids[place]} img`));
  if (wall.page.some((place) => itemAt(place) === undefined) || images.some(({ complete }) => !complete)) {
    return notify("Some pictures are still loading.");
  }
  const items = places.filter((_, at) => images[at].naturalWidth).map(itemAt);
  const proposals = items.map(({ proposal }) => numbers.get(proposal.label));
  if (items.length && !press({ kind: "confirm", items: items.map(({ id }) => id), proposals }, ({ proposal }) => proposal.label)) return;
  if (items.length) notify(`${count(items.length, "proposal")} confirmed.`);
  // Those that were clicked out stay in view, ready for a class's key.
  if (items.length && wall.page.some((place) => selection.places.has(place))) draw();
  else wall.scrollTo(wall.page.at(-1) + 1);
}

function undo() {
  const { id, place, size, before } = steps.pop();
  outbox.add({ id: newId(), kind: "undo", undoes: id, seen: true });
  tiles.assume([...before.keys()], (item) => before.get(item.id));
  draw();
  notify(`Undid ${count(size, "label")}.`);
  if (place !== null) wall.scrollTo(place);
}

async function gold() {
  const items = selected();
  const on = !items.every((id) => tiles.get(id)?.gold ?? query().get("gold") === "yes");
  try {
    await outbox.flush();
    const { changed } = await api("POST", "items/gold/", { items, gold: on });
    const rest = on && changed < items.length ? " Only labels from people or imports can be." : "";
    notify(`${count(changed, "item")} made ${on ? "gold" : "ordinary"}.${rest}`);
    selection.clear();
    tiles.outdate();
  } catch (error) {
    notify(error.message, "error");
  }
  draw();
}

async function details() {
  const item = itemAt(selection.mark);
  if (!item) return;
  const { picture, width, height, box } = item.view;
  const boxes = item.boxes.length ? item.boxes : [box ?? (item.label ? null : item.proposal?.box)].filter(Boolean);
  $("#history img").src = picture;
  $("#history svg").setAttribute("viewBox", `0 0 ${width ?? 1} ${height ?? 1}`);
  $("#history svg").replaceChildren(...boxes.map(([x, y, width, height]) => svg("rect", { x, y, width, height })));
  const links = [[review && `${review}?item=${item.id}`, "Open to label"], [item.view.page, "Open where it is from"]];
  $("#history-links").replaceChildren(...links.filter(([href]) => href).map(([href, text]) => html("a", { href, class: "button" }, text)));
  await outbox.flush();
  showHistory(item);
}

wall.element.addEventListener("click", ({ target, shiftKey }) => {
  const tile = target.closest(".tile");
  if (!tile) return;
  const range = shiftKey || $('[data-do="range"]').ariaPressed === "true";
  selection[range ? "extendTo" : "toggle"](Number(tile.dataset.place));
  setPressed("range", false);
  draw();
});
wall.element.addEventListener("dblclick", details);
wall.element.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -wall.columns, ArrowDown: wall.columns, " ": 0 }[event.key];
  if (step === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const { page } = wall;
  const place = page.includes(selection.mark) ? Math.max(0, Math.min(ids.length - 1, selection.mark + step)) : page[0];
  selection[event.shiftKey ? "extendTo" : step ? "moveTo" : "toggle"](place);
  wall.reveal(place);
  draw();
});
for (const button of $$("[data-label]")) button.addEventListener("click", label);
const go = followFilters(load);
wire({
  confirm,
  undo,
  gold,
  details,
  all: () => (selection.all(ids.length), draw()),
  none: () => (selection.clear(), draw()),
  range: ({ currentTarget }) => setPressed("range", currentTarget.ariaPressed !== "true"),
  similar: () => go({ like: ids[selection.mark], order: "" }),
  larger: () => wall.resize(1),
  smaller: () => wall.resize(-1),
});
