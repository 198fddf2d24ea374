// What stands still: the grid, the survey's coverage and the zones.
import { colours } from "../pen.js";
import { matches, polygonsOf, state, zonesHere } from "../state.js";

export function paintGround(pen, hasPlan) {
  const points = state.coverage.filter((point) => point[2] === state.floor && pen.sees(point));
  if (!hasPlan) paintGrid(pen);
  if (state.layers.coverage) {
    const grades = errorGrades();
    const spot = pen.sized(1.6, 2.5, 16);
    for (const point of points) pen.circle(point, spot, { fill: grades.find(({ upTo }) => point[3] <= upTo).colour, tint: 0.5 });
  } else if (!hasPlan) {
    for (const point of points) pen.dot(point, 2.5, colours.muted, 0.5);
  }
  if (state.layers.zones) zonesHere().forEach((zone) => paintZone(pen, zone));
}

/** Bands of expected error, around the model's own mean. */
export function errorGrades() {
  const mean = state.model.current?.error ?? 3;
  const [low, high] = [1.15 * mean, 1.6 * mean].map((limit) => Number(limit.toPrecision(2)));
  return [
    { upTo: low, colour: colours.good, name: `Error up to ${low} m` },
    { upTo: high, colour: colours.accent, name: `to ${high} m` },
    { upTo: Infinity, colour: colours.bad, name: "more" },
  ];
}

function paintGrid(pen) {
  const decade = 10 ** Math.floor(Math.log10(70 / pen.scale));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade * pen.scale >= 70);
  const ticks = (from, to) =>
    Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => Number(((Math.ceil(from / step) + i) * step).toFixed(2)));
  const [xs, ys] = [ticks(pen.left, pen.right), ticks(pen.bottom, pen.top)];
  const lines = [...xs.map((x) => [[x, pen.bottom], [x, pen.top]]), ...ys.map((y) => [[pen.left, y], [pen.right, y]])];
  pen.lines(lines, { stroke: colours.line, alpha: 0.6 });
  const look = { colour: colours.muted, size: 10, alpha: 0.7 };
  for (const x of xs) pen.text([x, pen.top], x, { ...look, down: 8 });
  for (const y of ys) pen.text([pen.left + (8 + 3 * String(y).length) / pen.scale, y], y, look);
}

function paintZone(pen, zone) {
  const name = String(zone.properties.name);
  const inside = state.occupancy.get(name) ?? 0;
  const busy = inside / Math.max(1, ...state.occupancy.values());
  const colour = state.search && matches(name) ? colours.accent : colours.device;
  pen.lines(polygonsOf(zone).flat(), { stroke: colour, fill: colour, alpha: 0.5, tint: 0.03 + 0.18 * busy });
}
