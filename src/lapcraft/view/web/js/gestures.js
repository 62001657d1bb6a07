/** Pan and zoom by mouse, touch, keyboard and buttons. */

import { button, element, icon } from "./dom.js";

/** @import { Camera, Point } from "./camera.js" */
/** @import { Canvas } from "./canvas.js" */

const ZOOM_STEP = 1.5;
const PAN_STEP_PX = 60;
const TAP_SLOP_PX = 5;

const PLUS = "M7 3h2v4h4v2H9v4H7V9H3V7h4z";
const MINUS = "M3 7h10v2H3z";
const CORNERS = "M2 2h5v2H4v3H2zM9 2h5v5h-2V4H9zM2 9h2v3h3v2H2zM12 9h2v5H9v-2h3z";

/**
 * The wheel zooms only with Ctrl or once the canvas has the focus, so that the page still scrolls.
 * @param {Canvas} canvas
 * @param {Camera} camera
 * @param {(at: Point) => void} tapped called for a press that did not drag
 * @param {object} [options]
 * @param {boolean} [options.wheel] the wheel always zooms, for a page that does not scroll
 * @param {() => boolean} [options.arrows] whether the arrow keys are free to pan
 * @returns {HTMLElement} zoom buttons, to lay over the canvas
 */
export function panAndZoom(canvas, camera, tapped, { wheel = false, arrows = () => true } = {}) {
  const target = canvas.element;
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => camera.pan(PAN_STEP_PX, 0),
    ArrowRight: () => camera.pan(-PAN_STEP_PX, 0),
    ArrowUp: () => camera.pan(0, PAN_STEP_PX),
    ArrowDown: () => camera.pan(0, -PAN_STEP_PX),
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    0: () => camera.reset(),
  };
  const press = (/** @type {string} */ key) => {
    keys[key]();
    canvas.repaint();
  };

  target.classList.add("map");
  target.addEventListener("keydown", (event) => {
    if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.startsWith("Arrow") && !arrows()) return;
    event.preventDefault();
    press(event.key);
  });
  target.addEventListener("wheel", (event) => {
    if (!wheel && !event.ctrlKey && document.activeElement !== target) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-pixels / 400), [event.offsetX, event.offsetY]);
    canvas.repaint();
  });
  dragAndPinch(canvas, camera, tapped);

  return element(
    "div",
    { class: "zoom" },
    button("Zoom in", icon(PLUS), () => press("+")),
    button("Zoom out", icon(MINUS), () => press("-")),
    button("Reset the view", icon(CORNERS), () => press("0")),
  );
}

/**
 * @param {Canvas} canvas
 * @param {Camera} camera
 * @param {(at: Point) => void} tapped
 */
function dragAndPinch(canvas, camera, tapped) {
  const target = canvas.element;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let draggedPx = 0;

  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (!pressed.size) draggedPx = 0;
    pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => {
    const from = pressed.get(event.pointerId);
    if (!from) return;
    /** @type {Point} */
    const to = [event.offsetX, event.offsetY];
    const other = [...pressed.values()].find((point) => point !== from);
    if (other) camera.zoom((apart(to, other) || 1) / (apart(from, other) || 1), other);
    else camera.pan(to[0] - from[0], to[1] - from[1]);
    draggedPx += apart(from, to);
    pressed.set(event.pointerId, to);
    canvas.repaint();
  });
  target.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && draggedPx < TAP_SLOP_PX) {
      tapped([event.offsetX, event.offsetY]);
    }
  });
  target.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function apart(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}
