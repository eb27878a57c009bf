// The filter bar. The address holds the filter, so that it can be shared and gone back to.
import { $, $$, html } from "../dom.js";

const form = $("#filters");
const fields = $$("[name]", form);

export const query = () => new URLSearchParams(location.search);

function show() {
  const now = query();
  for (const field of fields) {
    const values = field.name === "order" && now.has("like") ? ["like"] : now.getAll(field.name);
    const text = values.join(", ");
    // An address may name several, or one that the list lacks.
    if (field.options && ![...field.options].some(({ value }) => value === text)) field.append(html("option", {}, text));
    field.value = text;
    field.classList.toggle("set", Boolean(text));
  }
  $("#unfilter").hidden = !now.size;
  for (const key of ["order", "like", "state"]) now.delete(key);
  if ($("#freeze")) $("#freeze").search = `?${now}&freeze`.replace("?&", "?");
}

/** Call `load` now, and whenever the filter changes. Returns a function that changes it. */
export function followFilters(load) {
  function go(changes, from = query()) {
    for (const [name, value] of Object.entries(changes)) {
      if (value) from.set(name, value);
      else from.delete(name);
    }
    history.pushState(null, "", location.pathname + (from.size ? `?${from}` : ""));
    dispatchEvent(new Event("popstate"));
  }

  form.addEventListener("change", ({ target }) => {
    if (!target.reportValidity()) return;
    go({ [target.name]: target.value, ...(target.name === "order" && { like: "" }) });
    // A date is still being typed when it first changes.
    if (target.type !== "date") $("#wall").focus();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#unfilter").addEventListener("click", () => go({}, new URLSearchParams()));
  addEventListener("popstate", () => (show(), load()));
  dispatchEvent(new Event("popstate"));
  return go;
}
