// The editor's plan image: load it, give it a scale, and line it up with the survey's coordinates.
import { request } from "../api.js";
import { $, attempt, metres } from "../dom.js";
import { fit, showPlan } from "../map.js";
import { distance } from "../picking.js";
import { editSite, storeyIn } from "../site.js";
import { storey } from "../state.js";
import * as sketch from "./sketch.js";

const DRAFT_WIDTH = 100;
const MAX_MB = 32; // the server's limit; a browser that is cut off while sending never shows the reply

async function save(plan) {
  await editSite((site) => (storeyIn(site).plan = plan));
  fit();
}

function askForScale(plan) {
  sketch.start({
    form: $("scale-form"),
    prompt: "Tap two points whose distance you know",
    least: 2,
    save([from, to], fields) {
      if (!distance(from, to)) throw new Error("The two points are the same.");
      const factor = fields.metres.valueAsNumber / distance(from, to);
      return save({ ...plan, width: plan.width * factor, height: plan.height * factor });
    },
  });
}

$("plan-load").onclick = () => $("plan-file").click();

// A new image is only a draft until it has a scale, so that nobody surveys in the wrong unit.
$("plan-file").onchange = attempt(async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file.size > MAX_MB << 20) throw new Error(`The image is larger than the limit of ${MAX_MB} MB.`);
  const { image } = await (await request("plans", { method: "POST", body: file })).json();
  const { width, height } = await createImageBitmap(file);
  const { x = 0, y = 0 } = storey()?.plan ?? {};
  const plan = { image, x, y, width: DRAFT_WIDTH, height: (DRAFT_WIDTH * height) / width };
  await showPlan(plan, file);
  fit();
  askForScale(plan);
});

$("plan-scale").onclick = () => {
  sketch.cancel();
  askForScale(storey().plan);
};

$("plan-align").onclick = () => {
  sketch.cancel();
  sketch.start({
    form: $("align-form"),
    prompt: "Tap a point whose coordinates you know",
    least: 1,
    save([[x, y]], fields) {
      const { plan } = storey();
      return save({ ...plan, x: plan.x + fields.x.valueAsNumber - x, y: plan.y + fields.y.valueAsNumber - y });
    },
  });
};

$("plan-remove").onclick = attempt(() => save(undefined));

export function showPlanState() {
  const plan = storey()?.plan;
  $("plan-tools").hidden = !plan;
  $("plan-state").textContent = plan ? `It spans ${metres(plan.width)} × ${metres(plan.height)}.` : "";
}
