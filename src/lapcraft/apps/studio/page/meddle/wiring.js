/**
 * A Braitenberg vehicle's table of signed weights, drawn as wires from its eyes to its motors.
 * A weight's sign picks the motor: as in Braitenberg's book, driving the left wheel turns it right.
 */

import { shape } from "../../../../view/web/js/dom.js";
import { precise } from "../../../../view/web/js/format.js";
import { placeIn } from "../input.js";

/** @typedef {"steering" | "pedal"} Control */
/** @typedef {Record<Control, number[]>} Weights for each control, one for each of `EYES` */
/** @typedef {{name: string, x: number, y: number}} Terminal */
/** @typedef {Terminal & {control: Control, sign: number}} Motor */

const [WIDTH, HEIGHT] = [300, 214];
const SNAP = 38;

/** @type {(Terminal & {total: "left" | "right" | "ahead" | "behind"})[]} in the order of the driver's weights */
export const EYES = [
  { name: "Left", total: "left", x: 48, y: 46 },
  { name: "Right", total: "right", x: 252, y: 46 },
  { name: "Ahead", total: "ahead", x: 116, y: 36 },
  { name: "Behind", total: "behind", x: 184, y: 36 },
];

/** @type {Motor[]} */
const MOTORS = [
  { name: "Turn right", x: 48, y: 164, control: "steering", sign: -1 },
  { name: "Brake", x: 116, y: 164, control: "pedal", sign: -1 },
  { name: "Go", x: 184, y: 164, control: "pedal", sign: 1 },
  { name: "Turn left", x: 252, y: 164, control: "steering", sign: 1 },
];

export class Wiring {
  /** @type {Weights} */
  #weights = { steering: [0, 0, 0, 0], pedal: [0, 0, 0, 0] };
  /** @type {number | null} the eye that a new wire starts from */
  #from = null;
  #changed;
  #wires = shape("g");
  #loose = shape("path", { class: "wire loose" });
  #eyes = EYES.map((eye, index) => this.#eye(eye, index));
  #motors = MOTORS.map((motor) => this.#motor(motor));

  /** @param {(control: Control, eye: number, weight: number) => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.element = shape(
      "svg",
      { class: "wiring", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Wiring" },
      shape("path", { class: "body", d: "M48 46Q150 10 252 46V176H48Z" }),
      this.#wires,
      this.#loose,
      ...this.#eyes,
      ...this.#motors,
    );
    this.element.addEventListener("pointermove", (event) => {
      if (this.#from === null) return;
      this.#loose.setAttribute("d", curve(EYES[this.#from], placeIn(this.element, event)));
    });
    this.element.addEventListener("pointerup", (event) => {
      const { x, y } = placeIn(this.element, event);
      const motor = MOTORS.find((each) => Math.hypot(each.x - x, each.y - y) < SNAP);
      if (motor) this.#connect(motor);
    });
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#start(null);
    });
  }

  /** @param {Weights} weights */
  set(weights) {
    this.#weights = weights;
    const wires = MOTORS.flatMap((motor) =>
      weights[motor.control].flatMap((weight, eye) =>
        weight * motor.sign > 0 ? [this.#wire(eye, motor, Math.abs(weight))] : [],
      ),
    );
    this.#wires.replaceChildren(...wires);
  }

  /**
   * @param {number[]} seen for each eye, from 0 for nothing to 1 for a thing that touches it
   * @param {Record<Control, number>} controls
   */
  light(seen, controls) {
    const glow = (/** @type {Element} */ part, /** @type {number} */ level) =>
      /** @type {SVGElement} */ (part).style.setProperty("--glow", level.toFixed(2));
    this.#eyes.forEach((eye, index) => glow(eye, seen[index]));
    for (const wire of this.#wires.children)
      glow(wire, seen[Number(wire.getAttribute("data-eye"))]);
    MOTORS.forEach(({ control, sign }, index) => {
      glow(this.#motors[index], Math.max(sign * controls[control], 0));
    });
  }

  /**
   * @param {Terminal} eye
   * @param {number} index
   */
  #eye({ name, x, y }, index) {
    const toggle = () => this.#start(this.#from === index ? null : index);
    const made = pressable(`${name} eye: start a wire`, "terminal eye", toggle, [
      shape("circle", { cx: x, cy: y, r: 13 }),
      shape("circle", { cx: x, cy: y, r: 13, class: "lamp" }),
      shape("text", { x, y: y - 20 }, name),
    ]);
    made.addEventListener("pointerdown", toggle);
    return made;
  }

  /** @param {Motor} motor */
  #motor(motor) {
    const { name, x, y, control } = motor;
    const [width, height] = control === "steering" ? [24, 44] : [26, 26];
    const outline = { x: x - width / 2, y: y - height / 2, width, height, rx: 7 };
    return pressable(`${name}: end the wire`, "terminal motor", () => this.#connect(motor), [
      shape("rect", outline),
      shape("rect", { ...outline, class: "lamp" }),
      shape("text", { x, y: y + 39 }, name),
    ]);
  }

  /**
   * @param {number} eye
   * @param {Motor} motor
   * @param {number} strength
   */
  #wire(eye, motor, strength) {
    const d = curve(EYES[eye], motor);
    const name = `Cut the wire from ${EYES[eye].name} to ${motor.name}`;
    const cut = () => {
      this.#changed(motor.control, eye, 0);
      this.#eyes[eye].focus();
    };
    const made = pressable(name, `lead ${motor.control}`, cut, [
      shape("title", {}, `${name} (strength ${precise(strength)})`),
      shape("path", { d, class: "reach" }),
      shape("path", { d, class: "wire", "stroke-width": 1.5 + 2.5 * Math.min(strength, 2) }),
      shape("path", { d, class: "current" }),
    ]);
    made.dataset.eye = String(eye);
    made.addEventListener("click", cut);
    return made;
  }

  /** @param {number | null} eye */
  #start(eye) {
    this.#from = eye;
    this.#loose.removeAttribute("d");
    this.element.classList.toggle("joining", eye !== null);
    this.#eyes.forEach((each, index) => each.setAttribute("aria-pressed", String(index === eye)));
  }

  /** @param {Motor} motor */
  #connect({ control, sign }) {
    if (this.#from === null) return;
    this.#changed(control, this.#from, sign * (Math.abs(this.#weights[control][this.#from]) || 1));
    this.#start(null);
  }
}

/**
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 */
function curve(from, to) {
  const middle = (from.y + to.y) / 2;
  return `M${from.x} ${from.y}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
}

/**
 * A part of the picture that is a button to the keyboard.
 * @param {string} name
 * @param {string} style its class
 * @param {() => void} action
 * @param {SVGElement[]} parts
 */
function pressable(name, style, action, parts) {
  const made = shape(
    "g",
    { class: style, role: "button", tabindex: 0, "aria-label": name },
    ...parts,
  );
  made.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  return made;
}
