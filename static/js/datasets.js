// The forms that freeze and export carry a version, or the page's filter with the ticked sources.
import { api } from "./api.js";
import { $, $$, fieldsOf, notify } from "./dom.js";
import { refreshSoon } from "./live.js";
import { attempt } from "./page.js";

function chosenFilter() {
  const boxes = $$("#choice [type=checkbox]");
  const source = boxes.filter((box) => box.checked).map((box) => box.value);
  if (!source.length) throw new Error("Tick at least one source of labels.");
  return { ...JSON.parse($("#choice").dataset.filter), ...(source.length < boxes.length && { source }) };
}

for (const form of $$("form[data-posts]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // The version is no field of the form: one named "dataset" would hide `form.dataset`.
    const { posts, version, then } = form.dataset;
    attempt(form, async () => {
      const which = version ? { dataset: version } : { filter: chosenFilter() };
      const made = await api("POST", posts, { ...fieldsOf(form), ...which });
      if (then) return location.assign(then.replace("{id}", made.id));
      notify("The export has begun.");
      refreshSoon();
    });
  });
}

for (const select of $$("[name=format]")) {
  const describe = () => ($("#blurb").textContent = select.selectedOptions[0].dataset.blurb);
  select.addEventListener("change", describe);
  describe();
}
