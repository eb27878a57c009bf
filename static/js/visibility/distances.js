export const MILE = 1609.344; // metres

export function distance(metres, units) {
  if (units === "miles") return `${Number((metres / MILE).toPrecision(2))} mi`;
  return metres < 1000 ? `${Math.round(metres)} m` : `${Number((metres / 1000).toFixed(2))} km`;
}

/** One direction's value, as the rules gave it. */
export function range({ at_least: least, below } = {}, units) {
  if (least === null || least === undefined) return "no value";
  if (!least && below) return `< ${distance(below, units)}`;
  return `${below === null ? "≥ " : ""}${distance(least, units)}`;
}
