// Making a token, whose secret is shown once and then dropped from the page.
import { api } from "./api.js";
import { $, fieldsOf, notify } from "./dom.js";
import { refresh } from "./live.js";

$("#make").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  try {
    $("#secret").textContent = (await api("POST", form.getAttribute("action"), fieldsOf(form))).token;
    $("#copy").textContent = "Copy";
    $("#made").showModal();
    form.reset();
    refresh();
  } catch (error) {
    notify(error.message, "error");
  }
});

// Over plain HTTP there is no clipboard to write to. A click on the token selects it all.
$("#copy").hidden = !navigator.clipboard;
$("#copy").addEventListener("click", async ({ target }) => {
  await navigator.clipboard.writeText($("#secret").textContent);
  target.textContent = "Copied";
});

$("#made").addEventListener("close", () => $("#secret").replaceChildren());
