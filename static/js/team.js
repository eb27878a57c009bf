// The Team page's invitation links, roles and reverts.
import { api, undoNow } from "./api.js";
import { $, $$, count, fieldsOf, notify } from "./dom.js";
import { attempt, onSubmit } from "./forms.js";
import { refresh } from "./live.js";

const [invite, revert] = [$("#invite form"), $("#revert form")];

onSubmit(invite, async (fields) => {
  $("#link").textContent = (await api("POST", "invitations/", fields)).link;
  $("[data-copies]").textContent = "Copy";
  $("#invited").hidden = false;
  refresh();
});
invite.addEventListener("input", () => ($("#invited").hidden = true));

// A role is saved as it is chosen, and the list shows only what the server has taken.
for (const select of $$("[data-member]")) {
  let saved = select.value;
  select.addEventListener("change", () =>
    attempt(select.parentElement, async () => {
      try {
        while (saved !== select.value) saved = (await api("PATCH", `members/${select.dataset.member}/`, { role: select.value })).role;
        notify("Saved.");
      } finally {
        select.value = saved;
      }
    }),
  );
}

let asked = 0;

/** Say how much a revert would take back. Only the answer about the latest choice allows it. */
async function showExtent() {
  const mine = ++asked;
  $(".primary", revert).disabled = true;
  for (const line of [$("#extent"), $(".error", revert)]) line.replaceChildren();
  if (!revert.checkValidity()) return;
  try {
    const { actions, labels } = await api("GET", `revert/?${new URLSearchParams(fieldsOf(revert))}`);
    if (mine !== asked) return;
    $("#extent").textContent = actions ? `This takes back ${count(labels, "label")}, from ${count(actions, "action")}.` : "They did nothing in that time.";
    $(".primary", revert).disabled = !actions;
  } catch (error) {
    if (mine === asked) $(".error", revert).textContent = error.message;
  }
}

// Up to the moment at which it is opened, by the server's clock.
const opened = Date.now();
$('[data-opens="revert"]').addEventListener("click", () => {
  revert.reset();
  const { until } = revert.elements;
  const later = Date.parse(`${until.defaultValue}Z`) + Date.now() - opened + 60_000;
  until.value = new Date(later).toISOString().slice(0, 16);
  showExtent();
});
revert.addEventListener("change", showExtent);
onSubmit(revert, async (fields) => {
  const { labels } = await api("POST", "revert/", fields, { signal: null });
  $("#revert").close();
  notify(`Reverted ${count(labels, "label")}.`);
  refresh();
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.unrevert) attempt(target.parentElement, () => undoNow(target.dataset.unrevert).then(refresh));
});
