// Who is where: search, zone counts, the list of devices and the chosen one.
import { $, byName, count, duration, metres, showRows } from "../dom.js";
import { freshness, now } from "../feed.js";
import { markers, paintCrowd } from "../layers/crowd.js";
import { redraw, reveal } from "../map.js";
import { colours } from "../pen.js";
import { nearest, pixelsApart } from "../picking.js";
import { floorName, isFound, matches, polygonsOf, state, zoneFloor } from "../state.js";
import * as playback from "./playback.js";

const LISTED = 50;
const REACH_PX = 16;

export const leave = playback.end;

export const legend = () => [
  ["●", colours.device, "Position"],
  ["◯", colours.device, "68% radius"],
  ...(state.truth.size ? [["○", colours.text, "True place"]] : []),
];

export function paint(pen) {
  paintCrowd(pen, playback.isOn() ? 0.15 : 1);
  playback.paint(pen);
}

export const tap = (place) => select(nearest(markers(), ({ at }) => pixelsApart(at, place), REACH_PX)?.device);

function select(device) {
  playback.end();
  state.selected = device?.name ?? null;
  if (device?.place) reveal(device.place);
  refresh();
  if (device) $("device").scrollIntoView({ block: "nearest" });
}

function search(text) {
  $("search").value = text;
  state.search = text.trim().toLowerCase();
  redraw();
  refresh();
}

$("search").oninput = ({ target }) => search(target.value);
$("device-close").onclick = () => select(null);

export function refresh() {
  showZones();
  showDevices();
  const device = state.devices.get(state.selected);
  $("device").hidden = !device;
  if (!device) return;
  $("device-name").textContent = device.name;
  if (!playback.isOn()) playback.describe(device.latest, `Heard ${duration(Math.max(0, now() - device.seen))} ago`);
}

function showZones() {
  const zones = new Map(state.site.zones.features.map((zone) => [String(zone.properties.name), zone]));
  const names = [...new Set([...zones.keys(), ...state.occupancy.keys()])].filter(matches).sort(byName);
  const most = Math.max(1, ...state.occupancy.values());
  $("zones-title").hidden = !names.length;
  showRows($("zone-list"), names.slice(0, 4 * LISTED).map((name) => {
    const [inside, pressed, zone] = [state.occupancy.get(name) ?? 0, $("search").value === name, zones.get(name)];
    const click = () => {
      search(pressed ? "" : name);
      if (zone) reveal({ ...L.bounds(polygonsOf(zone)[0][0]).getCenter(), floor: zoneFloor(zone) });
    };
    return { name, value: inside, share: inside / most, faded: !inside, pressed, click };
  }));
}

function showDevices() {
  const found = [...state.devices.values()].filter(isFound).sort((a, b) => byName(a.name, b.name));
  const where = (p) => (p.status === "ok" ? `${p.zone ?? floorName(p.floor)} · ±${metres(p.accuracy)}` : "Unknown place");
  showRows($("device-list"), found.slice(0, LISTED).map((device) => ({
    name: device.name,
    value: where(device.latest),
    faded: freshness(device, now()) < 0.6,
    pressed: device.name === state.selected,
    click: () => select(device),
  })));
  const none = state.search ? "No device matches." : "No positions yet. Run wifix collect, or wifix replay with a recording.";
  const more = found.length > LISTED ? `Search to see ${count(found.length - LISTED, "more device")}.` : "";
  $("device-note").textContent = found.length ? more : none;
}
