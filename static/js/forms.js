// Forms that talk to the API.
import { api } from "./api.js";
import { $, fieldsOf, notify } from "./dom.js";
import { refreshSoon } from "./live.js";

/** Run a form's work, once at a time. The form shows that it is busy, and then any refusal. */
export async function attempt(form, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  $(".error", form)?.replaceChildren();
  try {
    await work();
  } catch (error) {
    const place = $(".error", form);
    if (place) place.textContent = error.message;
    else notify(error.message, "error");
  }
  form.ariaBusy = null;
}

/** Attempt `work(fields)` in place of the browser's own submitting. */
export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, () => work(fieldsOf(form)));
  });
}

/** The page has one dialog for this, outside its live parts, where a refresh would close it. */
function agreed(question, consequence) {
  const dialog = $("#ask");
  $("h2", dialog).textContent = question;
  $("p", dialog).textContent = consequence;
  $("[value=yes]", dialog).textContent = question.split(" ")[0];
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// data-send="METHOD path" sends the fields. data-then is where to go afterwards, with {name} taken
// from the answer; without it, the page refreshes in place and shows data-says. data-ask is a
// question to confirm first, which begins with its verb, and data-warns is what follows from a yes.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  // Not form.dataset, which a field of that name would hide.
  const [send, says, then, ask, warns] = ["send", "says", "then", "ask", "warns"].map((name) => form.getAttribute(`data-${name}`));
  if (!send) return;
  event.preventDefault();
  if (ask && !(await agreed(ask, warns))) return;
  attempt(form, async () => {
    const answer = await api(...send.split(" "), $("[type=file]", form) ? new FormData(form) : fieldsOf(form));
    if (says) notify(says);
    if (then === null) refreshSoon();
    else if (!then) location.reload();
    else location.assign(then.replace(/{(\w+)}/g, (_, name) => answer[name]));
  });
});

document.addEventListener("input", ({ target }) => {
  const into = target.form?.elements[target.dataset.slugInto];
  if (!into) return;
  const plain = target.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  into.value = (plain.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, into.maxLength);
});
