// What a tap was meant for.
import { pixelsPerMetre } from "./map.js";

const REACH = 16; // pixels

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const rounded = (place) => place.map((value) => Number(value.toFixed(2)));

/** The item closest to a tap, if any is within `reach`. */
export function nearest(items, tap, placeOf = (item) => item, reach = REACH / pixelsPerMetre()) {
  const away = (item) => distance(placeOf(item), tap);
  return items.filter((item) => away(item) <= reach).sort((a, b) => away(a) - away(b))[0];
}
