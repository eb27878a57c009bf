// Visibility by direction. The radius is logarithmic, since 100 m matters as much as 10 km.
import { svg } from "../dom.js";
import { distance } from "./distances.js";

const [NEAREST, FARTHEST] = [100, 20_000];
const RINGS = [800, 5000];

const radius = (metres) => 100 * Math.min(1, Math.max(0.04, Math.log(metres / NEAREST) / Math.log(FARTHEST / NEAREST)));
const point = (degrees, out) => [out * Math.sin((degrees * Math.PI) / 180), -out * Math.cos((degrees * Math.PI) / 180)];

function wedge([from, to], out, classes) {
  const sweep = ((to - from + 360) % 360 || 360) - 2;
  const d = `M0,0 L${point(from + 1, out)} A${out},${out} 0 ${+(sweep > 180)} 1 ${point(from + 1 + sweep, out)} Z`;
  return svg("path", { d, class: classes });
}

export function polar(report, views, shown, units) {
  const parts = views.flatMap(({ id, direction, azimuth }) => {
    const least = report.directions[direction]?.at_least;
    const sector = report.sectors[direction] ?? [azimuth, azimuth];
    const [x, y] = point(azimuth, 113);
    const kind = direction === report.minimum_direction ? "minimum" : "reach";
    return [
      least === null ? wedge(sector, 100, "missing") : wedge(sector, radius(least), `${kind}${id === shown ? " shown" : ""}`),
      svg("text", { x, y, dy: 4 }, direction),
    ];
  });
  for (const metres of RINGS) {
    parts.push(svg("circle", { r: radius(metres) }), svg("text", { y: radius(metres), dy: -3, class: "ring" }, distance(metres, units)));
  }
  parts.push(svg("circle", { r: 100 }));
  if (report.prevailing) parts.push(svg("circle", { r: radius(report.prevailing), class: "prevailing" }));
  return parts;
}
