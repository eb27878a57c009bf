// Making a token, whose secret is shown once and then dropped from the page.
import { api } from "./api.js";
import { $ } from "./dom.js";
import { onSubmit } from "./forms.js";
import { refresh } from "./live.js";

const form = $("#make");

onSubmit(form, async (fields) => {
  $("#secret").textContent = (await api("POST", form.getAttribute("action"), fields)).token;
  $("[data-copies]").textContent = "Copy";
  $("#made").showModal();
  form.reset();
  refresh();
});

$("#made").addEventListener("close", () => $("#secret").replaceChildren());
