// The survey on the plan: choose a device, tap places, watch the scans come in.
import { get, send } from "../api.js";
import { $, attempt, byName, count, duration, hint, showRows } from "../dom.js";
import { colours } from "../pen.js";
import { distance, nearest, rounded } from "../picking.js";
import { state, storey } from "../state.js";
import { refreshTraining } from "./training.js";

const LISTED = 30;
const SAME_POINT_M = 0.5; // a tap this close to a recorded point adds to it
const form = $("visit").elements;

let survey = { devices: [], progress: { places: [] } };
let turn = 0;

/** Show the state that a request gives, unless a later request has been made since. */
async function showReply(reply) {
  const mine = ++turn;
  const given = await reply;
  if (mine !== turn || $("survey-panel").hidden) return;
  survey = given;
  state.recorded = survey.places;
  showSenders();
  showVisit();
}

export async function refresh() {
  $("no-plan").hidden = Boolean(storey()?.plan);
  await showReply(get("survey"));
  await refreshTraining(survey);
}

export function tap(place) {
  const [x, y] = nearest(here(state.recorded), (old) => distance(old, place), SAME_POINT_M) ?? rounded(place);
  return showReply(send(`survey/${form.way.value}`, { x, y, floor: state.floor, scans: form.scans.valueAsNumber }));
}

const here = (places) => places.filter((place) => place[2] === state.floor);
const command = (name) => attempt(() => showReply(send(`survey/${name}`)));
for (const name of ["stop", "undo", "redo"]) $(`visit-${name}`).onclick = command(name);
form.way.onchange = command("stop");
$("visit").onsubmit = (event) => event.preventDefault();
$("sender-search").oninput = showSenders;

function showSenders() {
  const { senders, devices } = survey;
  const names = Object.keys(senders).filter((name) => !devices.includes(name)).sort(byName);
  const wanted = $("sender-search").value.toLowerCase();
  const listed = [...devices, ...names.filter((name) => name.toLowerCase().includes(wanted)).slice(0, LISTED)];
  $("sender-search").hidden = names.length <= 6 && !wanted;
  $("no-senders").hidden = listed.length > 0;
  showRows($("senders"), listed.map((name) => {
    const pressed = devices.includes(name);
    const chosen = pressed ? devices.filter((other) => other !== name) : [...devices, name];
    const value = Object.hasOwn(senders, name) ? `scan ${duration(senders[name])} ago` : "silent";
    return { name, value, pressed, click: attempt(() => showReply(send("survey/devices", chosen, "PUT"))) };
  }));
}

function showVisit() {
  const { mode, counts, target, waiting, done, seconds_left: left, stalled, silent } = survey.progress;
  const sending = Object.keys(counts).filter((name) => !silent.includes(name)).map((name) => counts[name]);
  const fewest = sending.length ? Math.min(...sending) : 0;
  const walking = form.way.value === "waypoint";
  const [said, next] = {
    idle: ["", walking ? "Tap where you start" : "Tap where you stand"],
    standing: done
      ? ["This point is done.", "Move on, and tap where you stand"]
      : [`${fewest} of ${count(target ?? 0, "scan")}${left ? `, about ${duration(left)} left` : ""}.`, "Stand still"],
    walking: [`${count(waiting, "scan")} since the last waypoint.`, "Walk straight and steadily; tap at each turn and at the end"],
  }[mode];
  const problem = survey.problem ?? (stalled ? "Scans have stopped. Check the phone and its collector." : null);
  Object.assign($("visit-state"), { textContent: problem ?? said, className: problem ? "note bad" : "note" });
  Object.assign($("visit-progress"), { hidden: mode !== "standing", value: done ? 1 : fewest / (target ?? 1) });
  $("visit-stop").disabled = mode === "idle";
  form.scans.disabled = walking;
  const first = Object.keys(survey.senders).length ? "Choose the device that you carry" : "Waiting for a phone's scans";
  hint(survey.devices.length ? next : first);
}

export const legend = () => [
  ...(state.coverage.length ? [["●", colours.muted, "In the model"]] : []),
  ["●", colours.good, "Recorded"],
  ["●", colours.accent, "Recording"],
];

export function paint(pen) {
  for (const point of here(state.coverage)) if (pen.sees(point)) pen.dot(point, 2.5, colours.muted, 0.7);
  for (const place of here(state.recorded)) if (pen.sees(place)) pen.dot(place, pen.sized(place[3] > 1 ? 0.7 : 0.4, 2, 6), colours.good);
  const marks = here(survey.progress.places);
  const colour = survey.progress.done ? colours.good : colours.accent;
  pen.lines([marks], { stroke: colour, width: 2 });
  for (const mark of marks) pen.dot(mark, 6, colour);
  if (marks.length) pen.circle(marks.at(-1), 14, { stroke: colour, fill: colour, width: 2 });
}
