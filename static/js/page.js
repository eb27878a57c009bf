// What every page has: the theme switch, dialogs, and forms that talk to the API.
import { api } from "./api.js";
import { $, $$, fieldsOf, notify } from "./dom.js";
import { refreshSoon } from "./live.js";

$("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "light" ? "dark" : "light";
  localStorage.setItem("skysift.theme", root.dataset.theme);
  dispatchEvent(new Event("theme"));
});

for (const notice of $$(".notice")) setTimeout(() => notice.remove(), 4000);

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("input", ({ target }) => {
  const into = target.form?.elements[target.dataset.slugInto];
  if (!into) return;
  const plain = target.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  into.value = (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, into.maxLength);
});

/** Run a form's work, once at a time. The form shows that it is busy, and then any refusal. */
export async function attempt(form, work) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = true;
  $(".error", form)?.replaceChildren();
  try {
    await work();
  } catch (error) {
    const place = $(".error", form);
    if (place) place.textContent = error.message;
    else notify(error.message, "error");
  }
  form.ariaBusy = false;
}

// data-send="METHOD path" posts the fields as JSON. data-then is where to go afterwards, with
// {name} taken from the answer; without it, the page refreshes in place and shows data-says.
// data-ask is a question to confirm first.
document.addEventListener("submit", (event) => {
  const form = event.target;
  // Not form.dataset, which a field of that name would hide.
  const [send, says, then, ask] = ["send", "says", "then", "ask"].map((name) => form.getAttribute(`data-${name}`));
  if (!send) return;
  event.preventDefault();
  if (ask && !confirm(ask)) return;
  attempt(form, async () => {
    const answer = await api(...send.split(" "), $("[type=file]", form) ? new FormData(form) : fieldsOf(form));
    if (says) notify(says);
    if (then === null) refreshSoon();
    else if (!then) location.reload();
    else location.assign(then.replace(/{(\w+)}/g, (_, name) => answer[name]));
  });
});
