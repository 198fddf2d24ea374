// What a tap was meant for.
import { pixelOf } from "./map.js";

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const rounded = (place) => place.map((value) => Number(value.toFixed(2)));
export const pixelsApart = (a, b) => pixelOf(a).distanceTo(pixelOf(b));

/** The item that is least `away`, if any is within `reach`. */
export const nearest = (items, away, reach) => items.filter((item) => away(item) <= reach).sort((a, b) => away(a) - away(b))[0];
