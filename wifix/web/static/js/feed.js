// Keeps `state.devices` live: a snapshot, then the stream.
import { events, request } from "./api.js";
import { animate } from "./map.js";
import { state } from "./state.js";

export const SILENT_S = 120;
const FADE_FROM_S = 15;
const GLIDE_S = 1.5;
const TRAIL = 8;
const RESYNC_S = 60; // for devices that have expired or been forgotten

export const feed = { problem: "Connecting", received: 0 };
export const now = () => Date.now() / 1000;

/** 1 while a device is sending, falling as it stays silent. */
export const freshness = (device, time) =>
  Math.max(0.25, Math.min(1, 1 - (time - device.seen - FADE_FROM_S) / (SILENT_S - FADE_FROM_S)));

/** Where the marker is, on its way from the place before to the newest. */
export function shownAt({ from, place, seen }, time) {
  const share = Math.min(1, Math.max(0, time - seen) / GLIDE_S);
  return [from[0] + share * (place.x - from[0]), from[1] + share * (place.y - from[1])];
}

function update(position, seen) {
  const name = position.device;
  if (!state.devices.has(name)) state.devices.set(name, { name, trail: [] });
  const device = state.devices.get(name);
  if (position.status === "ok") {
    const carriesOn = device.place?.floor === position.floor && seen - device.seen < SILENT_S;
    device.from = carriesOn ? shownAt(device, seen) : [position.x, position.y];
    device.trail = carriesOn ? [...device.trail.slice(1 - TRAIL), device.from] : [];
    device.place = position;
  } else if (device.place) {
    device.from = [device.place.x, device.place.y];
  }
  Object.assign(device, { latest: position, seen });
}

async function resync() {
  const response = await request("positions");
  const ahead = now() - Date.parse(response.headers.get("Date")) / 1000; // of the server's clock
  const gone = new Set(state.devices.keys());
  for (const position of await response.json()) {
    gone.delete(position.device);
    const device = state.devices.get(position.device);
    if (device?.latest.t === position.t) device.latest = position;
    else update(position, position.seen + ahead);
  }
  gone.forEach((name) => state.devices.delete(name));
}

const handlers = {
  positions(positions) {
    feed.received += positions.length;
    animate(GLIDE_S);
    for (const position of positions) update(position, now());
  },
  zones(zoneEvents) {
    // Every other change of zone comes with a position.
    for (const { device, reason } of zoneEvents) if (reason === "silent") delete state.devices.get(device)?.latest.zone;
  },
  truth: (places) => (state.truth = new Map(Object.entries(places))),
  problem(text) {
    throw new Error(text);
  },
};

export async function follow() {
  for (;;) {
    try {
      let synced = 0;
      for await (const [name, data] of events("stream")) {
        handlers[name]?.(data);
        if (now() - synced > RESYNC_S) {
          await resync();
          [synced, feed.problem] = [now(), null];
        }
      }
    } catch (error) {
      feed.problem = error.message;
    }
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}
