// The forms that freeze and export carry the page's filter, with the sources that are ticked.
import { api } from "./api.js";
import { $, $$, fieldsOf, notify } from "./dom.js";
import { refreshSoon } from "./live.js";

function chosenFilter() {
  const boxes = $$("#choice [type=checkbox]");
  const source = boxes.filter((box) => box.checked).map((box) => box.value);
  if (!source.length) throw new Error("Tick at least one source of labels.");
  return { ...JSON.parse($("#choice").dataset.filter), ...(source.length < boxes.length && { source }) };
}

for (const form of $$("form[data-filtered]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    $(".error", form).replaceChildren();
    try {
      const made = await api("POST", form.dataset.filtered, { ...fieldsOf(form), filter: chosenFilter() });
      if (form.dataset.then) return location.assign(form.dataset.then.replace("{id}", made.id));
      notify(form.dataset.says);
      refreshSoon();
    } catch (error) {
      $(".error", form).textContent = error.message;
    }
  });
}

for (const select of $$("[name=format]")) {
  const describe = () => ($("#blurb").textContent = select.selectedOptions[0].dataset.blurb);
  select.addEventListener("change", describe);
  describe();
}
