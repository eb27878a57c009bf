// Prevailing visibility over time, with the alert thresholds.
import { api } from "../api.js";
import { $, colour } from "../dom.js";
import { distance } from "./distances.js";

const FLOOR = 50; // metres: the axis is logarithmic, and has no 0
const element = $("#plot");
const { station, hours, units } = element.dataset;
const alerts = JSON.parse($("#alerts").textContent);
const { reports, proposed } = await api("GET", `stations/${station}/history/?hours=${hours}`);
element.hidden = !reports.length && !proposed.length;
$("#no-scans").hidden = !element.hidden;

const seconds = ({ time }) => Date.parse(time) / 1000;
const metres = ({ prevailing }) => (prevailing === null ? null : Math.max(FLOOR, prevailing));
const table = (rows) => [rows.map(seconds), rows.map(metres)];
const axis = { stroke: () => colour("--muted"), grid: { stroke: () => colour("--line") }, ticks: { show: false } };
const line = (label, name, options) => ({
  label,
  stroke: () => colour(name),
  value: (_, value) => (typeof value === "number" ? distance(value, units) : "–"),
  ...options,
});
const size = () => ({ width: element.clientWidth, height: 320 });
const clock = (time) => new Date(time * 1000).toISOString();

const plot = new uPlot(
  {
    ...size(),
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "UTC"),
    scales: {
      x: { range: (_, from, to) => (from === to ? [from - 1800, to + 1800] : [from - (to - from) / 50, to + (to - from) / 50]) },
      y: { distr: 3, range: () => [FLOOR * 0.9, 12_000] },
    },
    axes: [
      { ...axis, space: 100, values: (_, times) => times.map((time) => clock(time).slice(hours > 24 ? 5 : 11, 16).replace("T", " ")) },
      { ...axis, size: 64, filter: (_, ticks) => ticks, splits: () => [100, ...alerts, 10_000], values: (_, ticks) => ticks.map((tick) => distance(tick, units)) },
    ],
    series: [
      { label: "UTC", value: (_, time) => (time ? clock(time).slice(0, 16).replace("T", " ") : "–") },
      line("Proposed", "--muted", { dash: [4, 4], points: { show: proposed.length < 2 } }),
      line("Published", "--accent", { width: 2, points: { show: reports.length < 300, size: 6 } }),
      line("Crossed a threshold", "--warn", { paths: () => null, points: { show: true, size: 13, width: 2, fill: "transparent" } }),
    ],
  },
  uPlot.join([proposed, reports, reports.filter(({ crossed }) => crossed.length)].map(table)),
  element,
);
new ResizeObserver(() => plot.setSize(size())).observe(element);
addEventListener("theme", () => plot.redraw());
