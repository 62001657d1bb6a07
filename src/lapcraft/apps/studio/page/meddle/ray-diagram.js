/**
 * The car held still, nose up, with a tip to drag on each ray. Lengths are drawn by their square
 * root, so that a near wall and a long ray both fit.
 */

import { setText, shape } from "../../../../view/web/js/dom.js";
import { number, precise } from "../../../../view/web/js/format.js";
import { clamp, extent } from "../../../../view/web/js/maths.js";
import { placeIn } from "../input.js";

/** @typedef {{sensor: number, angleDeg: number, rangeM: number, readingM: number}} Ray */

const RADIUS = 112;
const REACH = 24;
const CAR = "M-4-13Q0-15 4-13L6-7V13H-6V-7Z";

export class RayDiagram {
  /** @type {Ray[]} */
  #rays = [];
  /** @type {Record<"group" | "range" | "reading" | "hit" | "tip", SVGElement>[]} */
  #parts = [];
  #outerM = 1;
  /** @type {number | null} the sensor whose tip is held */
  #held = null;
  #fan = shape("g");
  #labels = [1, 0.5].map((share) =>
    shape("text", { x: 0.72 * share * RADIUS + 4, y: 0.72 * share * RADIUS + 10 }),
  );
  /** @type {(sensor: number) => void} */
  #chose;
  /** @type {(sensor: number, angleDeg: number, rangeM: number) => void} */
  #aimed;

  /**
   * @param {(sensor: number) => void} chose
   * @param {(sensor: number, angleDeg: number, rangeM: number) => void} aimed
   */
  constructor(chose, aimed) {
    [this.#chose, this.#aimed] = [chose, aimed];
    this.element = shape(
      "svg",
      { class: "bench", viewBox: "-150 -120 300 240", role: "group", "aria-label": "Ray tips" },
      ...[1, 0.5].map((share) => shape("circle", { class: "ring", r: share * RADIUS })),
      ...this.#labels,
      this.#fan,
      shape("path", { class: "car", d: CAR }),
    );
    this.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.element.addEventListener("pointermove", (event) => this.#drag(event));
    this.element.addEventListener("lostpointercapture", () => (this.#held = null));
  }

  /**
   * @param {Ray[]} rays
   * @param {number} chosen a sensor
   * @param {number} outerM the longest that a ray may be
   */
  show(rays, chosen, outerM) {
    [this.#rays, this.#outerM] = [rays, outerM];
    if (rays.length !== this.#parts.length) {
      this.#parts = rays.map((_, index) => this.#ray(index));
      this.#fan.replaceChildren(...this.#parts.map(({ group }) => group));
    }
    setText(this.#labels[0], `${precise(this.#outerM)} m`);
    setText(this.#labels[1], `${precise(this.#outerM / 4)} m`);
    for (const [index, { sensor, angleDeg, rangeM, readingM }] of rays.entries()) {
      const { group, range, reading, hit, tip } = this.#parts[index];
      const [end, met] = [rangeM, Math.min(readingM, rangeM)].map((m) => -this.#radius(m));
      update(group, {
        transform: `rotate(${-angleDeg})`,
        class: `ray${sensor === chosen ? " chosen" : ""}${readingM < rangeM ? " meets" : ""}`,
      });
      update(range, { y2: end.toFixed(1) });
      update(reading, { y2: met.toFixed(1) });
      update(hit, { y1: met.toFixed(1), y2: met.toFixed(1) });
      update(tip, {
        cy: end.toFixed(1),
        tabindex: sensor === chosen ? "0" : "-1",
        "aria-label": `Tip of ray ${sensor}: ${number(angleDeg)}°, ${precise(rangeM)} m`,
      });
    }
  }

  /** @param {number} metres */
  #radius(metres) {
    return RADIUS * Math.sqrt(clamp(metres / this.#outerM, 0, 1));
  }

  /** @param {number} index */
  #ray(index) {
    const parts = {
      range: shape("line", { class: "range" }),
      reading: shape("line", { class: "reading" }),
      hit: shape("line", { class: "hit", x1: -4, x2: 4 }),
      tip: shape("circle", { class: "tip", r: 5.5, role: "button" }),
    };
    parts.tip.addEventListener("keydown", (event) => {
      const { sensor, angleDeg, rangeM } = this.#rays[index];
      const turn = { ArrowLeft: 5, ArrowRight: -5 }[event.key] ?? 0;
      const stretch = { ArrowUp: 1.1, ArrowDown: 1 / 1.1 }[event.key] ?? 1;
      if (!turn && stretch === 1) return;
      event.preventDefault();
      this.#aimed(sensor, angleDeg + turn, rangeM * stretch);
    });
    return { ...parts, group: shape("g", {}, ...Object.values(parts)) };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const { x, y } = placeIn(this.element, event);
    const gaps = this.#rays.map(({ angleDeg, rangeM }) => {
      const [angle, radius] = [(angleDeg * Math.PI) / 180, this.#radius(rangeM)];
      return Math.hypot(x + radius * Math.sin(angle), y + radius * Math.cos(angle));
    });
    const [least] = extent(gaps);
    if (event.button !== 0 || least > REACH) return;
    this.#held = this.#rays[gaps.indexOf(least)].sensor;
    this.element.setPointerCapture(event.pointerId);
    this.#chose(this.#held);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (this.#held === null) return;
    const { x, y } = placeIn(this.element, event);
    const share = Math.min(Math.hypot(x, y) / RADIUS, 1) ** 2;
    this.#aimed(this.#held, Math.round((Math.atan2(-x, -y) * 180) / Math.PI), share * this.#outerM);
  }
}

/**
 * Leaves alone what is already right, so that a still picture is not painted again.
 * @param {Element} part
 * @param {Record<string, string>} attributes
 */
function update(part, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (part.getAttribute(name) !== value) part.setAttribute(name, value);
  }
}
