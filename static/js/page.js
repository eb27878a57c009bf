// What every page has: the theme switch, notices, dialogs and forms.
import { ApiError } from "./api.js";
import { $, $$, notify } from "./dom.js";
import "./forms.js";

$("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  root.dataset.theme = root.dataset.theme === "light" ? "dark" : "light";
  localStorage.setItem("skysift.theme", root.dataset.theme);
  dispatchEvent(new Event("theme"));
});

for (const notice of $$(".notice")) setTimeout(() => notice.remove(), 4000);

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.copies) return;
  getSelection().selectAllChildren(document.getElementById(target.dataset.copies));
  // The newer way needs HTTPS, which a lab's network often lacks.
  if (document.execCommand("copy")) target.textContent = "Copied";
});

// A refusal that no code has a better place for. A module that awaits at its top fails as an "error".
for (const kind of ["unhandledrejection", "error"]) {
  addEventListener(kind, (event) => {
    const error = event.reason ?? event.error;
    if (!(error instanceof ApiError)) return;
    event.preventDefault();
    notify(error.message, "error");
  });
}
