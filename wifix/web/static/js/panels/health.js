// Survey health: access points that have vanished or appeared.
import { get } from "../api.js";
import { $, count, showRows } from "../dom.js";
import { now } from "../feed.js";
import { reveal } from "../map.js";
import { colours } from "../pen.js";
import { floorName, state } from "../state.js";

const EVERY_S = 5;
const LISTED = 100;
const WORRYING = 0.05; // the share of checked access points that has vanished
const KINDS = { vanished: colours.bad, appeared: colours.accent };

let health = { vanished: [], appeared: [] };
let asked = 0;
let chosen = null;

function verdict({ aps, checked, vanished }) {
  if (!aps) return "There is no model yet";
  if (!checked) return "Waiting for scans";
  if (vanished.length >= WORRYING * checked) return "Survey again around the red marks";
  return vanished.length ? `${count(vanished.length, "access point")} vanished` : "No access point has vanished";
}

export async function refresh() {
  if (now() - asked > EVERY_S) {
    health = await get("model/health");
    asked = now();
  }
  $("verdict").textContent = verdict(health);
  $("evidence").textContent = `${count(health.scans, "recent scan")} checked ${health.checked.toLocaleString("en")} of the model's ${count(health.aps, "access point")}.`;
  for (const kind in KINDS) {
    showRows($(kind), health[kind].slice(0, LISTED).map((ap) => ({
      name: ap.bssid,
      value: `${floorName(ap.floor)} · ${Math.round(ap.x)}, ${Math.round(ap.y)}`,
      pressed: ap.bssid === chosen,
      click() {
        chosen = ap.bssid;
        reveal(ap);
      },
    })));
  }
}

export const legend = () => [["●", KINDS.vanished, "Vanished"], ["●", KINDS.appeared, "New"]];

export function paint(pen) {
  for (const [kind, colour] of Object.entries(KINDS)) {
    for (const { bssid, x, y } of health[kind].filter((ap) => ap.floor === state.floor)) {
      pen.circle([x, y], 8 * pen.scale, { fill: colour });
      pen.dot([x, y], 5.5, colour);
      if (bssid === chosen) pen.text([x, y], bssid, { down: -17 });
    }
  }
}
