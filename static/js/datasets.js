// The forms that freeze and export carry a version, or the page's filter with the ticked sources.
import { api } from "./api.js";
import { $, $$, notify } from "./dom.js";
import { onSubmit } from "./forms.js";
import { refreshSoon } from "./live.js";

function chosenFilter() {
  const boxes = $$("#choice [type=checkbox]");
  const source = boxes.filter((box) => box.checked).map((box) => box.value);
  if (!source.length) throw new Error("Tick at least one source of labels.");
  return { ...JSON.parse($("#choice").dataset.filter), ...(source.length < boxes.length && { source }) };
}

for (const form of $$("form[data-posts]")) {
  // The version is no field of the form: one named "dataset" would hide `form.dataset`.
  const { posts, version, then } = form.dataset;
  onSubmit(form, async (fields) => {
    const made = await api("POST", posts, { ...fields, ...(version ? { dataset: version } : { filter: chosenFilter() }) });
    if (then) return location.assign(then.replace("{id}", made.id));
    notify("The export has begun.");
    refreshSoon();
  });
}

for (const select of $$("[name=format]")) {
  const describe = () => ($("#blurb").textContent = select.selectedOptions[0].dataset.blurb);
  select.addEventListener("change", describe);
  describe();
}
