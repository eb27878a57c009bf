// A key presses the button that names it in `data-key`, so keys and touch cannot drift apart.
import { $, $$, html } from "./dom.js";

function nameOf(event) {
  // By position too: Shift, and some layouts, put another character on a digit's key.
  const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/);
  if (digit && event.key.length === 1) return digit[1];
  if (event.key === " ") return "Space";
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

document.addEventListener("keydown", (event) => {
  const name = nameOf(event);
  const undo = name === "z" && !event.shiftKey;
  if (event.altKey || ((event.ctrlKey || event.metaKey) && !undo)) return;
  if ($("dialog[open]") || event.target.matches?.("input, select, textarea")) return;
  if (["Enter", "Space"].includes(name) && event.target.matches?.("a, button")) return;
  const button = $$("[data-key]").find((one) => one.dataset.key.split(" ").includes(name));
  if (!button || button.hidden) return;
  event.preventDefault();
  // A key held down must not label a run of pictures that nobody looked at.
  if (button.disabled || (event.repeat && !("repeats" in button.dataset))) return;
  button.dispatchEvent(new MouseEvent("click", { bubbles: true, shiftKey: event.shiftKey }));
});

// A clicked button would keep the focus, and take the next Space or Enter for itself.
$(".desk").addEventListener("mousedown", (event) => {
  if (event.target.closest("button")) event.preventDefault();
});

$("#keys dl").append(
  ...$$("[data-key]").flatMap((button) => [
    html("dt", {}, $("kbd", button).cloneNode(true)),
    html("dd", {}, button.dataset.help),
  ]),
);
