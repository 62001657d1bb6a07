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
const TYPED_IN = "input[type=text], option";
const PRESSED = "button, select, summary, [type=checkbox], [type=radio]";

/**
 * A slider, a list or a box in the hand keeps the keys if Tab led to it, but not after a click.
 * @param {Controls} controls
 * @param {{active: () => boolean, rescue: () => void}} player
 * @param {{grip: unknown, take: (grip: null) => void}} [hand]
 */
export function listenToKeys(controls, { active, rescue }, hand) {
  let tabbing = true;
  const taken = (/** @type {EventTarget | null} */ target) =>
    matches(target, tabbing ? "input:not([type=checkbox]), select, [role=tab]" : TYPED_IN);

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

/**
 * Space pauses, even though a click has left the focus on some button. A control that Tab led to
 * keeps it, until the user drives.
 * @param {() => boolean} active
 * @param {() => void} toggle
 */
export function pauseOnSpace(active, toggle) {
  let [tabbing, down] = [true, false];
  addEventListener("pointerdown", () => (tabbing = false), true);
  addEventListener("keyup", ({ code, target }) => {
    if (code in KEYS && matches(target, "button:not([role=tab])")) tabbing = false;
  });
  addEventListener("keydown", (event) => {
    tabbing ||= event.key === "Tab";
    if (event.key !== " " || event.ctrlKey || event.metaKey || event.altKey) return;
    const theirs = tabbing ? `${TYPED_IN}, ${PRESSED}` : TYPED_IN;
    down = active() && !event.defaultPrevented && !matches(event.target, theirs);
    if (down) event.preventDefault();
    if (down && !event.repeat) toggle();
  });
  // Firefox presses a button when the key comes up, whatever became of its going down.
  addEventListener("keyup", (event) => void (down && event.key === " " && event.preventDefault()));
}

/**
 * @param {EventTarget | null} target
 * @param {string} selector
 */
function matches(target, selector) {
  return target instanceof Element && target.matches(selector);
}
