// Keeps the site description and the model in step with the server.
import { get, request } from "./api.js";
import { redraw, showPlan } from "./map.js";
import { state } from "./state.js";

let version;
let queue = Promise.resolve();
export const earlier = []; // descriptions to go back to

/** Requests for the description go one at a time, so that an edit never starts from an outdated one. */
function inTurn(action) {
  const result = queue.then(action);
  queue = result.catch(() => {});
  return result;
}

async function take(response) {
  if (response.headers.get("ETag") === version) return;
  state.site = await response.json();
  version = response.headers.get("ETag");
  showPlan();
  dispatchEvent(new Event("site"));
}

const put = async (site) =>
  take(await request("site", { method: "PUT", headers: { "If-Match": version }, body: JSON.stringify(site) }));

export const loadSite = () => inTurn(async () => take(await request("site")));

/** Save the description as `change` leaves a copy of it. */
export const editSite = (change) =>
  inTurn(async () => {
    const before = state.site;
    const site = structuredClone(before);
    change(site);
    await put(site);
    earlier.push(before);
  });

export const undoEdit = () =>
  inTurn(async () => {
    await put(earlier.at(-1));
    earlier.pop();
  });

/** The entry of the floor on show, added if need be. */
export function storeyIn(site) {
  if (!site.floors.some((each) => each.floor === state.floor)) site.floors.push({ floor: state.floor });
  return site.floors.find((each) => each.floor === state.floor);
}

export async function loadModel() {
  const model = await get("model");
  if (model.current?.id !== state.model.current?.id) {
    state.coverage = await get("model/coverage");
    redraw();
  }
  state.model = model;
}
