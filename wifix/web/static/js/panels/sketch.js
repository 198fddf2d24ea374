// Points that the editor collects on the map, and the form that then asks what they mean.
import { attempt, hint } from "../dom.js";
import { showPlan } from "../map.js";
import { colours } from "../pen.js";
import { rounded } from "../picking.js";

let sketch = null;

/** Collect `least` to `most` taps; `save(points, fields)` runs when `form` is sent. */
export function start({ form, prompt, least, most = least, save }) {
  if (sketch) sketch.form.hidden = true;
  sketch = { form, prompt, most, points: [] };
  form.onreset = null;
  form.reset();
  form.hidden = false;
  form.scrollIntoView({ block: "nearest" });
  form.onreset = cancel;
  form.onsubmit = attempt(async () => {
    if (sketch.points.length < least) throw new Error(`${prompt} first.`);
    await save(sketch.points, form.elements);
    cancel();
  });
  hint(prompt);
}

export function cancel() {
  if (!sketch) return;
  sketch.form.hidden = true;
  sketch = null;
  hint(null);
  showPlan(); // in place of a draft
}

export function tap(place) {
  if (!sketch) return;
  if (sketch.points.length === sketch.most) sketch.points = [];
  sketch.points.push(rounded(place));
  const complete = sketch.points.length === sketch.most;
  hint(complete ? "Now fill in the form" : sketch.prompt);
  if (complete) sketch.form.elements[0].focus();
}

export const back = () => sketch.points.pop();

export function paint(pen) {
  if (!sketch) return;
  pen.lines([sketch.points], { stroke: colours.accent, fill: colours.accent, width: 2, tint: 0.2 });
  for (const point of sketch.points) pen.dot(point, 5, colours.accent);
}
