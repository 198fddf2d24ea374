// Playback of the chosen device's history.
import { get } from "../api.js";
import { $, attempt, metres } from "../dom.js";
import { now } from "../feed.js";
import { animate, showFloor } from "../map.js";
import { colours } from "../pen.js";
import { floorName, state } from "../state.js";

const LONGEST_WAIT_S = 10; // longer gaps are skipped
const TRAIL = 200;
const slider = $("playback-at"); // counts positions; a fraction is on the way to the next

let track = null;
let playing = false;
let lastFrame;
let shownIndex;

export const isOn = () => track !== null;

export function describe(p, when) {
  const lines = p.status === "ok"
    ? [[p.zone, floorName(p.floor)].filter(Boolean).join(" · "), `x ${p.x.toFixed(1)}, y ${p.y.toFixed(1)} · ±${metres(p.accuracy)}`]
    : [`Unknown place: ${p.reason}`];
  if (p.lat != null) lines.push(`${p.lat.toFixed(6)}°, ${p.lon.toFixed(6)}°`);
  $("device-place").textContent = [...lines, when].join("\n");
}

function show(positions) {
  [track, shownIndex] = [positions, null];
  $("playback").hidden = !track;
  $("history").hidden = Boolean(track);
}

function play(on) {
  [playing, lastFrame] = [on, now()];
  if (on && slider.valueAsNumber >= track.length - 1) slider.value = 0;
  $("playback-toggle").textContent = on ? "Pause" : "Play";
}

export const end = () => show(null);

$("history").onclick = attempt(async () => {
  const device = state.selected;
  const positions = (await get(`history?${new URLSearchParams({ device })}`)).filter((p) => p.status === "ok");
  if (device !== state.selected) return;
  if (!positions.length) throw new Error("This device has no history.");
  show(positions);
  Object.assign(slider, { max: track.length - 1, value: 0 });
  play(true);
});
$("playback-toggle").onclick = () => play(!playing);
$("playback-end").onclick = end;
slider.oninput = () => play(false);

function advance() {
  const index = Math.floor(slider.valueAsNumber);
  if (index >= track.length - 1) return play(false);
  const wait = Math.min(LONGEST_WAIT_S, Math.max(0.01, track[index + 1].t - track[index].t));
  slider.valueAsNumber += ((now() - lastFrame) * parseFloat($("playback-speed").value)) / wait;
  lastFrame = now();
  animate(1);
}

export function paint(pen) {
  if (!track) return;
  if (playing) advance();
  const index = Math.floor(slider.valueAsNumber);
  const here = track[index];
  if (index !== shownIndex) {
    shownIndex = index;
    describe(here, new Date(1000 * here.t).toLocaleString());
    showFloor(here.floor);
  }
  if (here.floor !== state.floor) return;
  const next = track[index + 1]?.floor === here.floor ? track[index + 1] : here;
  const at = ["x", "y"].map((axis) => here[axis] + (slider.valueAsNumber - index) * (next[axis] - here[axis]));
  const past = track.slice(Math.max(0, index - TRAIL), index + 1);
  const onThisFloor = past.slice(past.findLastIndex((p) => p.floor !== here.floor) + 1);
  pen.lines([[...onThisFloor.map((p) => [p.x, p.y]), at]], { stroke: colours.accent, width: 2, alpha: 0.7 });
  pen.circle(at, here.accuracy * pen.scale, { stroke: colours.accent, fill: colours.accent, alpha: 0.6 });
  pen.dot(at, 7, colours.accent);
}
