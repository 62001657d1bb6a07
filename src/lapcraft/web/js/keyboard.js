/** Driving by keys. They go by their place on the keyboard, so WASD suits any layout. */

/** @import { Controls, Hold } from "./controls.js" */

/** @type {Record<string, Partial<Hold>>} */
const KEYS = {
  ArrowUp: { pedal: 1 },
  ArrowDown: { pedal: -1 },
  ArrowLeft: { steering: 1 },
  ArrowRight: { steering: -1 },
  KeyW: { pedal: 1 },
  KeyS: { pedal: -1 },
  KeyA: { steering: 1 },
  KeyD: { steering: -1 },
};

/**
 * A slider, a list or a box in the hand keeps the keys if Tab led to it, but not after a click.
 * @param {Controls} controls
 * @param {{active: () => boolean, rescue: () => void}} player
 * @param {{grip: unknown, take: (grip: null) => void}} [hand]
 */
export function listenToKeys(controls, { active, rescue }, hand) {
  let tabbing = true;
  const taken = (/** @type {EventTarget | null} */ target) =>
    target instanceof Element &&
    target.matches(
      tabbing ? "input:not([type=checkbox]), select, [role=tab]" : "input[type=text], option",
    );

  addEventListener("pointerdown", () => (tabbing = false), true);
  addEventListener(
    "keydown",
    (event) => {
      tabbing ||= event.key === "Tab";
      // macOS reports no release of a key while Command is down.
      if (event.metaKey) controls.letGo();
      if (!active() || event.ctrlKey || event.metaKey || event.altKey) return;
      if (taken(event.target) || !(event.code in KEYS || event.code === "KeyR")) return;
      if (hand?.grip && tabbing) return;
      if (hand?.grip) hand.take(null);
      event.preventDefault();
      event.stopPropagation();
      if (event.code in KEYS) controls.set(event.code, KEYS[event.code]);
      else if (!event.repeat) rescue();
    },
    true,
  );
  addEventListener("keyup", (event) => controls.set(event.code, null), true);
}
