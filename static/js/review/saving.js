// The line in the header that says what is saved, what is waiting and what failed.
import { $, count, html } from "../dom.js";

export function showSaving(unsent, failure) {
  const place = $("#saved");
  place.className = `state ${failure ? "bad" : unsent ? "waiting" : "good"}`;
  const kept = unsent ? `: ${count(unsent, "change")} kept here` : "";
  if (!failure) place.textContent = unsent ? "Saving" : "All saved";
  else if (failure.status === 401) {
    const login = `${document.body.dataset.root}accounts/login/?next=${encodeURIComponent(location.pathname + location.search)}`;
    if (!$("a", place)) place.replaceChildren(html("a", { href: login }, "Log in again"), kept);
  } else place.textContent = (failure.status ? failure.message.replace(/\.$/, "") : "Offline") + kept;
}
