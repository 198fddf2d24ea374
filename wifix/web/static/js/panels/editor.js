// The editor of the site description: names, plan, zones and anchor.
import { $, attempt, element } from "../dom.js";
import { showFloor } from "../map.js";
import { colours } from "../pen.js";
import { earlier, editSite, storeyIn, undoEdit } from "../site.js";
import { state, storey, zonesHere } from "../state.js";
import { showPlanState } from "./plan.js";
import * as sketch from "./sketch.js";

const naming = $("naming").elements;
const anchorFields = [...$("anchor").querySelectorAll("input")];
const edit = (change) => attempt(() => editSite(change));
const textOf = (input) => input.value.trim() || undefined;

export const { tap, cancel: leave } = sketch;

export const legend = () => (state.coverage.length ? [["●", colours.good, "Surveyed point"]] : []);

export function paint(pen) {
  // The surveyed points show whether the plan lines up.
  for (const point of state.coverage) if (point[2] === state.floor && pen.sees(point)) pen.dot(point, 2.5, colours.good, 0.6);
  sketch.paint(pen);
}

export function refresh() {
  $("site-undo").disabled = !earlier.length;
}

naming.site.onchange = edit((site) => (site.name = textOf(naming.site)));
naming.storey.onchange = edit((site) => (storeyIn(site).name = textOf(naming.storey)));
naming.floor.onchange = () => naming.floor.reportValidity() && showFloor(naming.floor.valueAsNumber);
$("site-undo").onclick = attempt(undoEdit);
$("corner-undo").onclick = sketch.back;

$("anchor").onreset = edit((site) => delete site.anchor);
$("anchor").onsubmit = edit((site) => {
  site.anchor = Object.fromEntries(anchorFields.map((field) => [field.name, Number(field.value)]));
});

$("zone-draw").onclick = () => {
  sketch.cancel();
  sketch.start({
    form: $("zone-form"),
    prompt: "Tap three or more corners",
    least: 3,
    most: Infinity,
    save: (corners, fields) => editSite((site) => site.zones.features.push({
      type: "Feature",
      properties: { name: textOf(fields.zone), floor: state.floor },
      geometry: { type: "Polygon", coordinates: [[...corners, corners[0]]] },
    })),
  });
};

function zoneRow(zone) {
  const { name } = zone.properties;
  const index = state.site.zones.features.indexOf(zone);
  const field = element("input", { value: name, maxLength: 128, ariaLabel: "Name of the zone" });
  field.onchange = edit((site) => (site.zones.features[index].properties.name = textOf(field)));
  const remove = element("button", { className: "quiet", ariaLabel: `Delete ${name}` }, "✕");
  remove.onclick = edit((site) => site.zones.features.splice(index, 1));
  return element("div", { className: "row" }, field, remove);
}

function fill(field, value) {
  if (field !== document.activeElement) field.value = value ?? "";
}

function show() {
  fill(naming.site, state.site.name);
  fill(naming.floor, state.floor);
  naming.storey.value = storey()?.name ?? "";
  for (const field of anchorFields) fill(field, state.site.anchor?.[field.name]);
  $("zone-edits").replaceChildren(...zonesHere().map(zoneRow));
  showPlanState();
}

addEventListener("site", show);
addEventListener("floor", () => {
  sketch.cancel();
  show();
});
