/** A slider for each plain number of a driver, as the room lists them. */

import { element } from "../../../../view/web/js/dom.js";
import { precise } from "../../../../view/web/js/format.js";
import { slider } from "../widgets.js";

/** @import { TuningRoom } from "./tuning.js" */

/** @param {TuningRoom} room */
export function driverSliders(room) {
  const list = element("div", { class: "knobs" });
  /** @type {ReturnType<typeof slider>[]} */
  let sliders = [];
  let madeFor = "";
  room.on("driver", (driver) => {
    const wanted = JSON.stringify(driver.sliders.map(({ key, low, high }) => [key, low, high]));
    if (wanted !== madeFor) {
      madeFor = wanted;
      sliders = driver.sliders.map(({ key, label, low, high, step, unit, hint }) => {
        const made = slider({
          label,
          min: low,
          max: high,
          step,
          format: (value) => `${precise(value)} ${unit}`.trim(),
          input: (value) => room.stream("tune", { key, value }),
        });
        made.element.title = hint;
        return made;
      });
      list.replaceChildren(...sliders.map((each) => each.element));
    }
    driver.sliders.forEach(({ value }, index) => sliders[index].set(value));
  });
  return list;
}
