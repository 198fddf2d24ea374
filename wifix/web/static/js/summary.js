// The header, the floor switch and the legend: what is counted once a second.
import { $, element, metres, showRows } from "./dom.js";
import { feed, now, SILENT_S } from "./feed.js";
import { errorGrades } from "./layers/ground.js";
import { redraw, showFloor } from "./map.js";
import { floorName, floors, state } from "./state.js";

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const tally = (keys) => keys.reduce((counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1), new Map());
const readings = []; // [time, positions received] of the last few calls

export function showSummary(legend) {
  const devices = [...state.devices.values()];
  const active = devices.filter((device) => now() - device.seen < SILENT_S);
  const places = active.map((device) => device.latest).filter(({ status }) => status === "ok");
  state.occupancy = tally(devices.map((device) => device.latest.zone).filter(Boolean));
  redraw();
  showHeader(active.length, places);
  showFloors(tally(places.map((place) => place.floor)));
  showLegend(legend);
}

function showHeader(active, places) {
  readings.push([now(), feed.received]);
  const [then, before] = readings.length > 10 ? readings.shift() : readings[0];
  const rate = (feed.received - before) / Math.max(1, now() - then);
  const figures = {
    Devices: active.toLocaleString("en"),
    "Median accuracy": metres(median(places.map((place) => place.accuracy))),
    "Positions a second": rate.toFixed(rate < 10 ? 1 : 0),
  };
  $("figures").replaceChildren(
    ...Object.entries(figures).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))),
  );
  $("site-title").textContent = document.title = state.site.name ?? "wifix";
  Object.assign($("status"), status(active));
  $("clock").textContent = new Date().toLocaleTimeString([], { timeStyle: "short", hourCycle: "h23" });
}

function status(active) {
  if (feed.problem) return { textContent: feed.problem, className: "" };
  if (!active && state.model.current === null) return { textContent: "No model yet", className: "waiting" };
  return { textContent: state.truth.size ? "Live · simulated passengers" : "Live", className: "live" };
}

function showFloors(counts) {
  const all = [...new Set([...floors(), state.floor])].sort((a, b) => a - b);
  $("floors").hidden = all.length < 2;
  showRows($("floors"), all.map((floor) => ({
    key: floor, name: floorName(floor), value: counts.get(floor) ?? 0, pressed: floor === state.floor, click: () => showFloor(floor),
  })));
}

export const revealFloorButton = () => $("floors").querySelector("[aria-pressed=true]").scrollIntoView({ block: "nearest", inline: "nearest" });

function showLegend(legend) {
  const entries = state.layers.coverage ? errorGrades().map(({ colour, name }) => ["●", colour, name]) : legend;
  $("legend").replaceChildren(...entries.map(([mark, colour, name]) => {
    const sign = element("i", {}, mark);
    sign.style.color = colour;
    return element("span", {}, sign, name);
  }));
}
