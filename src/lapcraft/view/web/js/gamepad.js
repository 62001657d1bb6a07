/** Driving by gamepad. Browsers send no events for sticks, so they are polled while one is there. */

/** @import { Controls } from "./controls.js" */

/** Buttons of the standard mapping. */
const [A, B, Y, LEFT_TRIGGER, RIGHT_TRIGGER, LEFT, RIGHT] = [0, 1, 3, 6, 7, 14, 15];
const DEAD_ZONE = 0.12;
/** Above 1, the middle of the stick's travel is the finer part. */
const CURVE = 1.6;
const POLL_MS = 8;

/**
 * @param {Controls} controls
 * @param {{active: () => boolean, rescue: () => void}} player
 */
export function listenToGamepads(controls, { active, rescue }) {
  let [timer, rescuing] = [0, false];

  const poll = () => {
    const pads = (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);
    if (!pads.length) clearInterval(timer);
    const used = active() && document.hasFocus() ? pads : [];
    const pressed = (/** @type {number[]} */ ...buttons) =>
      beyondDeadZone(
        Math.max(0, ...used.flatMap((pad) => buttons.map((at) => pad.buttons[at]?.value ?? 0))),
      );
    const stick = used.map(
      ({ axes: [x = 0] }) => Math.sign(x) * beyondDeadZone(Math.abs(x)) ** CURVE,
    );
    controls.set("gamepad", {
      steering: pressed(LEFT) - pressed(RIGHT) - stick.reduce((sum, x) => sum + x, 0),
      pedal: pressed(A, RIGHT_TRIGGER) - pressed(B, LEFT_TRIGGER),
    });
    if (pressed(Y) && !rescuing) rescue();
    rescuing = pressed(Y) > 0;
  };
  const begin = () => {
    clearInterval(timer);
    timer = setInterval(poll, POLL_MS);
  };
  addEventListener("gamepadconnected", begin);
  begin();
}

/** @param {number} travel from 0 to 1 */
function beyondDeadZone(travel) {
  return Math.max(travel - DEAD_ZONE, 0) / (1 - DEAD_ZONE);
}
