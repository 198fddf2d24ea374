// What the map and the panels share.
export const state = {
  site: { floors: [], zones: { features: [] } },
  model: {},
  coverage: [], // [x, y, floor, expected error]
  recorded: [], // [x, y, floor, scans] of the survey, once its tab has been open
  floor: 0,
  layers: {},
  devices: new Map(),
  occupancy: new Map(),
  truth: new Map(), // a simulation's true places
  selected: null, // a device's name
  search: "", // in lower case
};

export const matches = (name) => String(name ?? "").toLowerCase().includes(state.search);
export const isFound = (device) => !state.search || matches(device.name) || matches(device.latest.zone);
export const storey = (floor = state.floor) => state.site.floors.find((each) => each.floor === floor);
export const floorName = (floor) => storey(floor)?.name ?? `Floor ${floor}`;
export const zoneFloor = (zone) => Number(zone.properties.floor ?? 0);
export const zonesHere = () => state.site.zones.features.filter((zone) => zoneFloor(zone) === state.floor);
export const polygonsOf = ({ geometry }) => (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates);

/** Every floor that anything is known of. */
export function floors() {
  const known = new Set([
    ...state.site.floors.map((each) => each.floor),
    ...state.site.zones.features.map(zoneFloor),
    ...[...state.coverage, ...state.recorded].map((point) => point[2]),
  ]);
  for (const { place } of state.devices.values()) if (place) known.add(place.floor);
  return [...known];
}
