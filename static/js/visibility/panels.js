// The parts of the console round the large picture.
import { $, $$, count, html, svg } from "../dom.js";
import { distance, range } from "./distances.js";
import { polar } from "./polar.js";
import { stateOf } from "./work.js";

export const SIGNS = { visible: "✓", obscured: "✕", "": "–" };
const QUALITIES = { obstructed: "wet or dirty lens", glare: "glare", blank: "black picture", frozen: "frozen picture" };

const button = (attributes, onClick, ...children) => {
  const element = html("button", attributes, ...children);
  element.addEventListener("click", onClick);
  return element;
};

export function faultsOf(view, work) {
  return [
    work.draft.unusable.includes(view.id) && "unusable",
    !view.pictures && "picture missing",
    view.quality !== "good" && (QUALITIES[view.quality] ?? view.quality),
    view.late && "came late",
    view.repeats && "sent again",
  ].filter(Boolean);
}

export function buildStrip(views, choose) {
  $("#views").replaceChildren(
    ...views.map((view) => {
      const image = view.pictures ? html("img", { src: `${view.pictures}thumbnail.jpg`, alt: "" }) : "";
      return button({}, () => choose(view), image, html("span"), html("span", { class: "fault" }));
    }),
  );
}

export function showStrip(work, shown) {
  const { views, units } = work.scan;
  const pressing = work.pressing;
  $$("#views button").forEach((element, place) => {
    const view = views[place];
    const doubts = pressing.filter((one) => one.view === view.id).length;
    element.ariaCurrent = view === shown;
    $("span", element).replaceChildren(html("strong", {}, view.direction), " ", range(work.preview?.report.directions[view.direction], units));
    $(".fault", element).textContent = faultsOf(view, work)[0] ?? (doubts ? `${doubts} to check` : "");
  });
}

export function showReport(work, shown) {
  $("#report").classList.toggle("outdated", !work.current);
  if (!work.preview) return;
  const { report, advice } = work.preview;
  const { views, units, reports } = work.scan;
  const group = (one) => (units === "miles" ? one.statute_miles : one.metar);
  $("#metar").textContent = group(report);
  const prevailing = report.prevailing === null ? "no value" : distance(report.prevailing, units);
  $("#prevailing").textContent = `${report.at_least || report.prevailing >= 10_000 ? "at least " : ""}${prevailing}`;
  const ties = report.minimum_choices.length > 1 ? report.minimum_choices : [];
  $("#minimum").textContent = report.minimum === null ? "not reported" : `${distance(report.minimum, units)} ${report.minimum_direction}`;
  $("#ties").replaceChildren(
    ...ties.map((name) => button({ "aria-pressed": name === report.minimum_direction }, () => work.change({ minimum_direction: name }), name)),
  );
  const second = report.second_look.length ? ` (${report.second_look.join(", ")})` : "";
  $("#advice").replaceChildren(...advice.map((text, at) => html("li", {}, text, report.flags[at] === "visible_beyond_obscured" ? second : "")));
  $("#polar").replaceChildren(...polar(report, views, shown.id, units));
  $("#published").hidden = !reports.length;
  $("#published ul").replaceChildren(
    ...reports.map((one) => {
      const override = one.reason ? `, over ${one.computed_metar}: ${one.reason}` : "";
      return html("li", {}, html("strong", {}, group(one)), ` version ${one.version}, by ${one.author} at ${one.published.slice(11, 16)}${override}`);
    }),
  );
  $('[data-do="publish"] span').textContent = `${reports.length ? "Amend to" : "Publish"} ${group(report)}`;
}

export function showLandmarks(work, view, selected, { select, toggle }) {
  const { units, views } = work.scan;
  const pressing = work.pressing;
  $("#pressing").hidden = !pressing.length;
  $("#pressing h2").textContent = `Check first: ${count(pressing.length, "doubt")} that would change the report`;
  $("#pressing .row").replaceChildren(
    ...pressing.map((one) => {
      const { direction } = views.find(({ id }) => id === one.view);
      return button({ "aria-pressed": one === selected }, () => select(one), `${direction} ${distance(one.distance, units)}`);
    }),
  );
  const focus = $$("#landmarks button").indexOf(document.activeElement);
  $("#landmarks").replaceChildren(
    ...view.landmarks.map((one) => {
      const state = stateOf(one);
      return button(
        { class: state, "aria-current": one === selected },
        (event) => toggle(one, event),
        html("span", { class: "spring" }, one.name),
        html("span", {}, distance(one.distance, units)),
        html("span", { class: "word" }, `${SIGNS[state]} ${state || "not judged"}${!one.label && one.doubtful && state ? "?" : ""}`),
      );
    }),
  );
  $$("#landmarks button")[focus]?.focus();
}

/** The selected landmark's patch, beside the same patch of the clear reference. */
export function showPatches(view, landmark, units) {
  $("#patches").hidden = !landmark?.box || !view.pictures;
  if ($("#patches").hidden) return;
  const [x, y, width, height] = landmark.box;
  const side = Math.max(48, 1.8 * width, 2.4 * height);
  $("#patches h2").textContent = `${landmark.name}, ${distance(landmark.distance, units)}`;
  for (const [id, pictures, [across, down]] of [["now", view.pictures, view.shift], ["clear", view.reference, [0, 0]]]) {
    const element = $(`#patch-${id}`);
    element.setAttribute("viewBox", `${x + across + (width - side) / 2} ${y + down + height / 2 - 0.375 * side} ${side} ${0.75 * side}`);
    const href = pictures && `${pictures}picture.jpg`;
    if ($("image", element)?.getAttribute("href") === href) continue;
    element.replaceChildren(href ? svg("image", { href, width: view.width, height: view.height }) : "");
  }
}
