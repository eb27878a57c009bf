export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children); // strings become text, never markup
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Give the page's `data-do` buttons their handlers. */
export function wire(handlers) {
  for (const [name, handler] of Object.entries(handlers)) {
    $(`[data-do="${name}"]`)?.addEventListener("click", handler);
  }
}

export const setPressed = (name, on) => $(`[data-do="${name}"]`).setAttribute("aria-pressed", on);

export function notify(text, kind = "") {
  const notice = html("p", { class: `notice ${kind}` }, text);
  $("#notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), kind ? 8000 : 3000);
}

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The named fields inside an element, as the API wants them. */
export function fieldsOf(element) {
  return Object.fromEntries(
    $$("[name]:not([type=radio]:not(:checked))", element).map(({ name, type, value, checked }) => {
      if (type === "checkbox") return [name, checked];
      return [name, type === "number" && value === "" ? null : value];
    }),
  );
}

/** A design token's value, for a canvas, which cannot read CSS. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/** A proposal's confidence in percent, if it has one. No model is certain. */
export const sureness = ({ confidence }) => (confidence === null ? "" : `${Math.min(99, Math.round(100 * confidence))}%`);
