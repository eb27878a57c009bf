// The Team page's invitation links, roles and reverts.
import { api, newId } from "./api.js";
import { $, count, fieldsOf, notify } from "./dom.js";
import { refresh } from "./live.js";
import { attempt } from "./page.js";

const [invite, revert] = [$("#invite form"), $("#revert form")];

invite.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(invite, async () => {
    $("#link").value = (await api("POST", "invitations/", fieldsOf(invite))).link;
    $("#link").closest("label").hidden = false;
    $("#copy").textContent = "Copy";
    $("#link").select();
    refresh();
  });
});
invite.addEventListener("input", () => ($("#link").closest("label").hidden = true));

$("#copy").addEventListener("click", () => {
  $("#link").select();
  document.execCommand("copy"); // the newer way needs HTTPS, which a lab's network often lacks
  $("#copy").textContent = "Copied";
});

// Up to the moment at which it is opened, by the server's clock.
const opened = Date.now();
$('[data-opens="revert"]').addEventListener("click", () => {
  const { until } = revert.elements;
  const later = Date.parse(`${until.defaultValue}Z`) + Date.now() - opened + 60_000;
  until.value = new Date(later).toISOString().slice(0, 16);
});
revert.addEventListener("change", () => {
  $(".primary", revert).disabled = true;
  $("#extent").replaceChildren();
  if (!revert.checkValidity()) return;
  attempt(revert, async () => {
    const { actions, labels } = await api("GET", `revert/?${new URLSearchParams(fieldsOf(revert))}`);
    $("#extent").textContent = actions ? `This takes back ${count(labels, "label")}, from ${count(actions, "action")}.` : "They did nothing in that time.";
    $(".primary", revert).disabled = !actions;
  });
});
revert.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(revert, async () => {
    const { labels } = await api("POST", "revert/", fieldsOf(revert), { signal: null });
    $("#revert").close();
    revert.reset();
    revert.dispatchEvent(new Event("change"));
    notify(`Reverted ${count(labels, "label")}.`);
    refresh();
  });
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.unrevert) return;
  attempt(target.parentElement, async () => {
    const [{ error }] = await api("POST", "actions/", [{ id: newId(), kind: "undo", undoes: target.dataset.unrevert }], { signal: null });
    if (error) throw new Error(error);
    refresh();
  });
});
document.addEventListener("change", ({ target }) => "atOnce" in (target.form?.dataset ?? {}) && target.form.requestSubmit());
