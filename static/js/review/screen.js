// Everything on the review page but the workflow's own view of an item.
import { $, $$, count, html } from "../dom.js";

export function showCurtain(title, text = "", { waysOn = false, skipped = 0 } = {}) {
  $(".picture").removeAttribute("data-item");
  $("#curtain").hidden = false;
  $("#curtain h2").textContent = title;
  $("#curtain p").textContent = text;
  $("#ways-on").hidden = !waysOn;
  $("#unskip").hidden = !skipped;
}

export function showItem(item) {
  $(".picture").dataset.item = item.id;
  $("#curtain").hidden = true;
  const by = item.by === "rule" ? "by rule" : `by ${item.by || "you"}`;
  const flagged = item.state === "flagged" && `Flagged ${by}${item.comment ? `: ${item.comment}` : ""}`;
  $("#decided").textContent = flagged || (item.label ? `Labelled ${item.label} ${by}` : "");
  $("#decided").hidden = !$("#decided").textContent;
}

export function showSiblings(unit, current, pictureOf, choose) {
  const items = unit?.items.length > 1 ? unit.items : [];
  $("#siblings").hidden = !items.length;
  $("#together").disabled = !items.length;
  $("#together").setAttribute("aria-pressed", false);
  $("#siblings .thumbs").replaceChildren(
    ...items.map((item, place) => {
      const caption = item.state === "flagged" ? "Flagged" : (item.label ?? `${place + 1}`);
      const image = html("img", { src: pictureOf(item), alt: "", decoding: "async" });
      const button = html("button", { "aria-current": item === current }, image, caption);
      button.addEventListener("click", () => choose(item));
      return button;
    }),
  );
}

export function showChoices(item) {
  for (const button of $$('[data-label], [data-do="skip"], [data-do="flag"]')) button.disabled = !item;
  $('[data-do="confirm"]').hidden = !item?.label;
}

export function showSaving(unsent, failure) {
  const place = $("#saved");
  place.className = `state ${failure ? "bad" : unsent ? "waiting" : "good"}`;
  const kept = unsent ? `: ${count(unsent, "change")} kept here` : "";
  if (!failure) place.textContent = unsent ? "Saving" : "All saved";
  else if (failure.status === 401) {
    const login = `/accounts/login/?next=${encodeURIComponent(location.pathname + location.search)}`;
    if (!$("a", place)) place.replaceChildren(html("a", { href: login }, "Log in again"), kept);
  } else place.textContent = (failure.status ? failure.message.replace(/\.$/, "") : "Offline") + kept;
}

export function acknowledge(button) {
  button?.animate([{ background: "var(--accent-fill)" }, {}], 250);
}
