/** Driving by keys. They go by their place on the keyboard, so WASD suits any layout. */

/** @import { Hands, Hold } from "./hands.js" */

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
 * A slider or a list keeps its keys if it was reached with Tab, but not after a click on it.
 * @param {Hands} hands
 * @param {{active: () => boolean, rescue: () => void}} player
 */
export function listenToKeys(hands, { active, rescue }) {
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
      if (event.metaKey) hands.letGo();
      if (!active() || event.ctrlKey || event.metaKey || event.altKey) return;
      if (taken(event.target) || !(event.code in KEYS || event.code === "KeyR")) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.code in KEYS) hands.set(event.code, KEYS[event.code]);
      else if (!event.repeat) rescue();
    },
    true,
  );
  addEventListener("keyup", (event) => hands.set(event.code, null), true);
}
