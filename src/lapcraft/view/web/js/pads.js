/** A steering strip and two pedals over the map. Fingers work them, and they show what the car does. */

import { element, icon } from "./dom.js";
import { clamp } from "./maths.js";

/** @import { Controls, Hold } from "./controls.js" */

const UP = "M8 2l6.5 11h-13z";
const DOWN = "M8 14L1.5 3h13z";
const BOTH_WAYS = "M0 8l6-5v10zM16 8l-6-5v10z";
/** Full lock is this share of the way from the strip's middle to its end. */
const LOCK = 0.8;

/** @param {Controls} controls */
export function pads(controls) {
  /**
   * @param {string} name
   * @param {Node} face
   * @param {(across: number) => Partial<Hold>} holdAt from −1 at its left to 1 at its right
   */
  const pad = (name, face, holdAt) => {
    const made = element("div", { class: `pad ${name}` }, face);
    const touch = (/** @type {PointerEvent} */ event) => {
      const { left, width } = made.getBoundingClientRect();
      controls.set(name, holdAt((2 * (event.clientX - left)) / width - 1));
    };
    made.addEventListener("pointerdown", (event) => {
      made.setPointerCapture(event.pointerId);
      touch(event);
    });
    made.addEventListener("pointermove", (event) => {
      if (made.hasPointerCapture(event.pointerId)) touch(event);
    });
    for (const type of ["pointerup", "pointercancel"]) {
      made.addEventListener(type, () => controls.set(name, null));
    }
    made.addEventListener("contextmenu", (event) => event.preventDefault());
    return made;
  };

  const knob = element("i", {}, icon(BOTH_WAYS));
  const strip = pad("strip", knob, (across) => ({ steering: clamp(-across / LOCK, -1, 1) }));
  const brake = pad("brake", icon(DOWN), () => ({ pedal: -1 }));
  const go = pad("go", icon(UP), () => ({ pedal: 1 }));
  return {
    // Keys do the same, so there is nothing here for a screen reader.
    element: element("div", { class: "pads", "aria-hidden": "true" }, strip, brake, go),
    /** @param {Hold} controls */
    show({ steering, pedal }) {
      knob.style.setProperty("--turn", (-steering).toFixed(2));
      go.style.setProperty("--pressed", Math.max(pedal, 0).toFixed(1));
      brake.style.setProperty("--pressed", Math.max(-pedal, 0).toFixed(1));
    },
  };
}
