// Everything on the review page but the workflow's own view of an item.
import { $, $$, html, sureness } from "../dom.js";

export function showCurtain(title, text = "", { waysOn = false, skipped = 0 } = {}) {
  $(".picture").removeAttribute("data-item");
  for (const part of $$("#details, #decided, #decided button, #proposal")) part.hidden = true;
  $("#curtain").hidden = false;
  $("#curtain h2").textContent = title;
  $("#curtain p").textContent = text;
  $("#ways-on").hidden = !waysOn;
  $("#unskip").hidden = !skipped;
}

export function showItem(item) {
  $(".picture").dataset.item = item.id;
  $("#curtain").hidden = true;
  const { file, page, station, time } = item.view;
  $("#details").hidden = false;
  $("#file").textContent = file;
  if (page) $("#file").href = page;
  else $("#file").removeAttribute("href");
  $("#time").textContent = [station, time?.replace("T", " ").replace("+00:00", " UTC")].filter(Boolean).join(" · ");
  const by = `by ${item.by === "model" ? "a model" : item.by || "you"}`;
  const flagged = item.state === "flagged" && `Flagged ${by}${item.comment ? `: ${item.comment}` : ""}`;
  $("#decided span").textContent = flagged || (item.label ? `Labelled ${item.label} ${by}` : "");
  $("#decided").hidden = $("#decided button").hidden = !$("#decided span").textContent;
  const { proposal } = item;
  $("#proposal").hidden = !proposal;
  if (proposal) {
    const sure = sureness(proposal);
    $("#proposal").replaceChildren(sure ? "Model proposes " : "Proposed: ", html("strong", {}, proposal.label), sure && `, ${sure} sure`);
  }
}

export function showSiblings(unit, current, pictureOf, choose) {
  const items = unit?.items.length > 1 ? unit.items : [];
  $("#siblings").hidden = !items.length;
  $("#together").setAttribute("aria-pressed", false);
  $("#siblings .thumbs").replaceChildren(
    ...items.map((item) => {
      const caption = item.state === "flagged" ? "Flagged" : (item.label ?? "Waiting");
      const image = html("img", { src: pictureOf(item), alt: "", decoding: "async" });
      const button = html("button", { "aria-current": item === current }, image, caption);
      button.addEventListener("click", () => choose(item));
      return button;
    }),
  );
  // A scan has dozens, which scroll so that the item's own details stay in view.
  const here = $('#siblings [aria-current="true"]');
  if (here) here.parentElement.scrollTop = here.offsetTop - here.offsetHeight;
}

export function showChoices(item) {
  for (const button of $$('[data-label], [data-do="skip"], [data-do="flag"]')) button.disabled = !item;
  const offered = buttonFor(item);
  for (const button of $$("[data-label]")) button.classList.toggle("proposed", button === offered);
  // Once seen it keeps its place, so that the buttons do not shift from one item to the next.
  for (const [name, on] of [["confirm", offered], ["heat", item?.proposal?.heat]]) {
    $(`[data-do="${name}"]`).hidden &&= !on;
    $(`[data-do="${name}"]`).disabled = !on;
  }
}

/** The class's button that Enter stands for: the proposal, else the label that the item has. */
export function buttonFor(item) {
  const name = item?.proposal?.label ?? item?.label;
  return $$("[data-label]").find((button) => button.dataset.label === name);
}

export function acknowledge(button) {
  button?.animate([{ background: "var(--accent-fill)" }, {}], 250);
}
