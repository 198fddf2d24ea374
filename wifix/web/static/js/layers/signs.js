// Each zone's name and count, hung near the zone's top edge, where it hides least.
import { colours } from "../pen.js";
import { polygonsOf, state, zonesHere } from "../state.js";

const HEIGHT = 20; // pixels

export function paintSigns(pen) {
  if (!state.layers.zones) return;
  const narrow = (pen.right - pen.left) * pen.scale < 600; // there, bare counts would be lost among the dots
  for (const zone of zonesHere()) {
    const name = String(zone.properties.name);
    const inside = state.occupancy.get(name);
    const number = inside ? [{ text: String(inside), ink: colours.night, ground: colours.accent }] : [];
    const [ring] = polygonsOf(zone)[0];
    const { min, max } = L.bounds(ring);
    const middle = (min.y + max.y) / 2;
    const spots = [Math.max(middle, max.y - (0.7 * HEIGHT * pen.unit) / pen.scale), middle].map((y) => widestSpan(ring, y));
    const hang = (words, size) => spots.some(({ at, width }) => pen.sign(at, words, size, width));
    const whole = [{ text: name, ink: colours.text, ground: colours.night }, ...number];
    if (narrow) hang(whole, 9);
    else hang(whole, 13) || hang(whole, 10) || (inside && hang(number, 10));
  }
}

/** The middle and length of the longest stretch of a level line that lies inside an outline. */
function widestSpan(ring, y) {
  const crossings = ring.flatMap(([x0, y0], index) => {
    const [x1, y1] = ring.at(index - 1);
    return y0 > y === y1 > y ? [] : x0 + ((y - y0) / (y1 - y0)) * (x1 - x0);
  }).sort((a, b) => a - b);
  let widest = { at: [0, y], width: 0 };
  for (let i = 0; i < crossings.length; i += 2) {
    const width = crossings[i + 1] - crossings[i];
    if (width > widest.width) widest = { at: [crossings[i] + width / 2, y], width };
  }
  return widest;
}
