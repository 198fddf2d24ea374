// Starts the page and switches between its panels. A panel has refresh, paint and legend, and may have tap and leave.
import { $, attempt, hint, toast } from "./dom.js";
import { follow } from "./feed.js";
import { paintGround } from "./layers/ground.js";
import { paintSigns } from "./layers/signs.js";
import { fit, onTap, paint, showFloor } from "./map.js";
import * as editor from "./panels/editor.js";
import * as health from "./panels/health.js";
import * as live from "./panels/live.js";
import * as survey from "./panels/survey.js";
import { loadModel, loadSite } from "./site.js";
import { floors, state } from "./state.js";
import { revealFloorButton, showSummary } from "./summary.js";

const panels = { "#live": live, "#survey": survey, "#site": editor, "#health": health };
let panel = live;

function openPanel() {
  const hash = location.hash in panels ? location.hash : "#live";
  panel.leave?.();
  hint(null);
  panel = panels[hash];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === hash;
    $(`${link.hash.slice(1)}-panel`).hidden = link.hash !== hash;
  }
  $("map").classList.toggle("picking", panel === survey || panel === editor);
  attempt(refresh)();
}

function refresh() {
  showSummary(panel.legend());
  return panel.refresh();
}

function readLayers() {
  for (const box of $("layers").querySelectorAll("input")) state.layers[box.name] = box.checked;
  $("map").classList.toggle("darken", state.layers.darken);
  showSummary(panel.legend());
}

/** The header shows a lost connection, so failures here are only logged. */
async function repeat(seconds, action) {
  try {
    await action();
  } catch (error) {
    console.warn(error);
  }
  setTimeout(() => repeat(seconds, action), 1000 * seconds);
}

$("layers").onchange = readLayers;
$("fit").onclick = fit;
$("wall").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen());
addEventListener("floor", () => {
  showSummary(panel.legend());
  revealFloorButton();
});
addEventListener("hashchange", openPanel);
onTap(attempt((place) => panel.tap?.(place)));

const load = () => Promise.all([loadSite(), loadModel()]);
await load().catch((error) => $("login").open || toast(error.message));
showFloor(floors().sort((a, b) => Math.abs(a) - Math.abs(b) || b - a)[0] ?? 0);
if (!location.hash && state.model.current === null) history.replaceState(null, "", "#survey");
fit();
readLayers();
openPanel();
follow();
paint({ ground: paintGround, moving: (pen) => panel.paint(pen), signs: paintSigns });
repeat(1, refresh);
repeat(10, load);
