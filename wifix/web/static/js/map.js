// Pan, zoom and the plan image are Leaflet's. All else is painted on canvases, only one of them each frame.
import { request } from "./api.js";
import { $, element, toast } from "./dom.js";
import { Pen } from "./pen.js";
import { polygonsOf, state, storey, zonesHere } from "./state.js";

const map = L.map("map", {
  crs: L.CRS.Simple, minZoom: -4, maxZoom: 8, zoomSnap: 0, center: [0, 0], zoom: 3,
  zoomAnimation: false, // the canvases could not follow it
  attributionControl: false, doubleClickZoom: false, trackResize: false,
});
map.zoomControl.setPosition("bottomright");
L.control.scale({ imperial: false }).addTo(map);

const pens = { ground: new Pen($("ground")), moving: new Pen($("moving")), signs: new Pen($("signs")) };
let stale = true;
let movingUntil = 0;
let shown = {}; // the plan: its key, span and layer

export const redraw = () => (stale = true);
/** Paint each frame for so long. A still map is painted only when it has changed. */
export const animate = (seconds) => (movingUntil = Math.max(movingUntil, performance.now() + 1000 * seconds));
export const pixelOf = ([x, y]) => map.latLngToContainerPoint([y, x]);
export const onTap = (handler) => map.on("click", ({ latlng }) => handler([latlng.lng, latlng.lat]));
const boundsOf = (points) => L.latLngBounds(points.map(([x, y]) => [y, x]));
const cornersOf = (plan) => [[plan.x, plan.y], [plan.x + plan.width, plan.y + plan.height]];

map.on("move zoom resize", redraw);
for (const name of ["click", "input"]) addEventListener(name, () => animate(1), true);
let fitted = true; // until the user moves the map, it follows the window's size
map.on("dragstart zoomstart", () => (fitted = false));
new ResizeObserver(() => {
  map.invalidateSize();
  if (fitted) fit();
}).observe($("map"));

export function paint(painters) {
  const { lng, lat } = map.containerPointToLatLng([0, 0]);
  const view = [lng, lat, 2 ** map.getZoom(), map.getSize()];
  const due = stale ? Object.keys(pens) : performance.now() < movingUntil ? ["moving"] : [];
  stale = false;
  for (const name of due) painters[name](pens[name].begin(...view), Boolean(shown.layer));
  requestAnimationFrame(() => paint(painters));
}

/** Show the whole floor. */
export function fit() {
  const here = (points) => points.filter((point) => point[2] === state.floor);
  const choices = [
    [...here(state.coverage), ...here(state.recorded), ...zonesHere().flatMap(polygonsOf).flat(2)],
    here([...state.devices.values()].map(({ place }) => [place?.x, place?.y, place?.floor])),
    [[0, 0], [40, 25]],
  ];
  const margin = map.getSize().x > 760 ? 24 : 4;
  const bounds = shown.plan ? boundsOf(cornersOf(shown.plan)) : boundsOf(choices.find((points) => points.length)).pad(0.06);
  map.fitBounds(bounds, {
    paddingTopLeft: [margin, margin + 40], // below the buttons
    paddingBottomRight: [margin, margin + 16],
    maxZoom: 6,
    animate: false,
  });
  fitted = true;
}

export function showFloor(floor) {
  if (floor === state.floor) return;
  state.floor = floor;
  showPlan();
  if (fitted) fit();
  dispatchEvent(new Event("floor"));
}

/** Bring a place into view. */
export function reveal({ x, y, floor }) {
  showFloor(floor);
  if (map.getBounds().contains([y, x])) return;
  map.panTo([y, x]);
  fitted = false;
}

/** Show the floor's saved plan, or else a draft from the user's `file`. */
export async function showPlan(plan = storey()?.plan, file = null) {
  redraw();
  const key = JSON.stringify([state.floor, plan]);
  if (key === shown.key) return;
  shown.layer?.remove();
  const mine = (shown = { key, plan });
  if (!plan) return;
  try {
    const blob = file ?? (await (await request(`plans/${state.floor}`)).blob());
    const image = element("img", { src: URL.createObjectURL(blob), alt: "Floor plan" });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    if (shown !== mine) return;
    const className = isLight(image) ? "light-plan" : "";
    shown.layer = L.imageOverlay(image, boundsOf(cornersOf(plan)), { className }).addTo(map);
    redraw();
  } catch (error) {
    toast(error.message);
  }
}

/** Whether a plan was drawn for white paper: few of its pixels are dark. */
function isLight(image) {
  const context = element("canvas", { width: 32, height: 32 }).getContext("2d");
  context.drawImage(image, 0, 0, 32, 32);
  const { data } = context.getImageData(0, 0, 32, 32);
  let dark = 0;
  for (let i = 0; i < data.length; i += 4) dark += data[i + 3] > 127 && data[i] + data[i + 1] + data[i + 2] < 300;
  return dark < 0.25 * 32 * 32;
}
