// The devices.
import { $ } from "../dom.js";
import { freshness, now, shownAt, SILENT_S } from "../feed.js";
import { colours } from "../pen.js";
import { isFound, state } from "../state.js";

const DETAILED = 120; // with more in view, circles, trails and names would only hide the dots
const GONE_S = 5 * SILENT_S;

/** The devices on this floor's map, each with its marker's place. */
export function markers(time = now()) {
  const here = [];
  for (const device of state.devices.values()) {
    const recent = time - device.seen < GONE_S || device.name === state.selected;
    if (device.place?.floor === state.floor && recent) here.push({ device, at: shownAt(device, time) });
  }
  return here;
}

export function paintCrowd(pen, strength = 1) {
  const time = now();
  const inView = markers(time).filter(({ at }) => pen.sees(at));
  const found = inView.filter(({ device }) => isFound(device));
  const radius = inView.length > DETAILED ? 3 : pen.sized(1.7, 3.5, 5.5);
  $("map").classList.toggle("crowded", inView.length > DETAILED);
  const colourOf = (device) => (device.latest.status === "ok" ? colours.device : colours.muted);
  if (found.length <= DETAILED) {
    const layers = { ...state.layers, names: state.layers.names || state.search };
    for (const marker of found) paintDetails(pen, marker, colourOf(marker.device), strength * freshness(marker.device, time), layers);
  }
  for (const { device, at } of inView) {
    pen.dot(at, radius, colourOf(device), strength * freshness(device, time) * (isFound(device) ? 1 : 0.2));
  }
  const chosen = inView.find(({ device }) => device.name === state.selected);
  if (chosen) {
    paintDetails(pen, chosen, colours.accent, strength, { circles: true, trails: true, names: true });
    pen.dot(chosen.at, 7, colours.accent, strength);
  }
}

function paintDetails(pen, { device, at }, colour, alpha, { circles, trails, names }) {
  if (circles) pen.circle(at, device.place.accuracy * pen.scale, { stroke: colour, fill: colour, alpha: 0.35 * alpha, tint: 0.25 });
  if (trails) {
    // Drawn in overlapping lengths, so that it fades towards its end.
    for (const length of [8, 5, 2]) pen.lines([[...device.trail.slice(-length), at]], { stroke: colour, alpha: 0.18 * alpha, width: 2 });
  }
  const truth = state.truth.get(device.name);
  if (truth) pen.circle(truth, 2.5 * pen.unit, { stroke: colours.text, alpha: 0.7 * alpha });
  if (names) pen.text(at, device.name, { down: -17, alpha });
}
