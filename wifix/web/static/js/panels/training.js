// Train a model from the survey, compare it with the one in use, and switch.
import { send } from "../api.js";
import { $, attempt, count, element, metres } from "../dom.js";
import { loadModel } from "../site.js";
import { state } from "../state.js";

const MEASURES = {
  "Cross-validated error": (model) => metres(model.error),
  "Surveyed points": (model) => model.points,
  Floors: (model) => model.floors,
  "Access points": (model) => model.aps,
};

let shown; // the candidate in the table

$("train").onclick = attempt(async () => {
  await send("model/train");
  await showModels();
});

$("switch").onclick = attempt(async () => {
  await send("model/switch", { id: shown.id });
  await showModels();
  location.hash = "#live";
});

export function refreshTraining({ places, file }) {
  const scans = places.reduce((sum, place) => sum + place[3], 0);
  $("survey-size").textContent = `${count(scans, "scan")} at ${count(places.length, "place")}.`;
  $("survey-size").title = file;
  return showModels();
}

async function showModels() {
  await loadModel();
  const { current, candidate, training, problem } = state.model;
  const justEnded = $("train").disabled && !training;
  shown = candidate;
  Object.assign($("train"), { disabled: training, textContent: training ? "Training…" : "Train a model" });
  $("train-problem").textContent = problem ?? "";
  $("switch").hidden = !candidate;
  $("comparison").hidden = !candidate && !current;
  const smaller = candidate && current && candidate.points < current.points;
  $("switch-warning").textContent = smaller ? "The new model covers fewer points than the one in use, and replaces it everywhere." : "";
  const row = (name, cells, tag) => element("tr", {}, element("th", {}, name), ...cells.map((cell) => element(tag, {}, cell)));
  $("comparison").replaceChildren(
    row("", ["In use", "New"], "th"),
    ...Object.entries(MEASURES).map(([name, of]) => row(name, [current, candidate].map((model) => (model ? of(model) : "–")), "td")),
  );
  if (justEnded) $(candidate ? "switch" : "train-problem").scrollIntoView({ block: "nearest" });
}
