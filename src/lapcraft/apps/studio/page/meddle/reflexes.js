/** A Braitenberg vehicle's wires: a picture to rewire, and a slider for each one's strength. */

import { element } from "../../../../view/web/js/dom.js";
import { number } from "../../../../view/web/js/format.js";
import { action, folded, note, section, slider } from "../widgets.js";
import { EYES, Wiring } from "./wiring.js";

/** @import { Focus, TuningRoom } from "./tuning.js" */

const CROSS =
  "M1 3.2h3l7 8h1.5V9L16 12l-3.5 3v-2.2h-2.2l-7-8H1zM1 11.2h2.3l1.9-2.2 1.1 1.2L4 12.8H1zM8 5.8l2.3-2.6h2.2V1L16 4l-3.5 3V4.8H11L9.1 7z";
/** As `IN_LINE_DEG` in model/drivers/braitenberg.py. Here it only says which lamp a ray lights. */
const IN_LINE_DEG = 0.5;
const STRONGEST = 3;

/** @param {TuningRoom} room */
export function reflexesSection(room) {
  const wiring = new Wiring((control, eye, value) => {
    room.ask("wire", { control, total: EYES[eye].total, value });
  });
  const strengths = /** @type {const} */ (["steering", "pedal"]).flatMap((control) =>
    EYES.map(({ name, total }, eye) => ({
      control,
      eye,
      strength: slider({
        label: `${name} → ${control}`,
        min: -STRONGEST,
        max: STRONGEST,
        step: 0.1,
        format: (value) => number(value, 1),
        input: (value) => room.stream("wire", { control, total, value }),
      }),
    })),
  );
  const whole = section(
    "Wires",
    element("div", {}, wiring.element),
    action("Cross the wires", () => room.ask("cross_wires"), { primary: true, icon: CROSS }),
    note("Drag from an eye to a motor to add a wire. Click a wire to cut it."),
    folded("Strengths", ...strengths.map(({ strength }) => strength)),
  );
  whole.hidden = true;

  room.on("driver", ({ wires }) => {
    whole.hidden = !wires;
    if (!wires) return;
    wiring.set(wires);
    for (const { control, eye, strength } of strengths) strength.set(wires[control][eye]);
  });

  return {
    element: whole,
    /** @param {Focus} focus */
    light(focus) {
      if (whole.hidden) return;
      const seen = EYES.map(() => 0);
      for (const { angleDeg, rangeM, readingM } of focus.rays) {
        const [eye, nearness] = [eyeAt(angleDeg), 1 - readingM / rangeM];
        if (nearness > 0) seen[eye] = Math.max(seen[eye], 0.4 + 0.6 * nearness);
      }
      wiring.light(seen, focus);
    },
  };
}

/** @param {number} angleDeg from −180 to 180 */
function eyeAt(angleDeg) {
  const off = Math.abs(angleDeg);
  const side = angleDeg > 0 ? "left" : "right";
  const total = off < IN_LINE_DEG ? "ahead" : off > 180 - IN_LINE_DEG ? "behind" : side;
  return EYES.findIndex((eye) => eye.total === total);
}
