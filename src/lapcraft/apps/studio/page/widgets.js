/**
 * The controls that views are made of.
 *
 * One that holds a value is a `Control`: `set` shows a value from the server without calling back.
 * Containers take a `Control` wherever they take an element.
 */

import { element, groupName, icon, radio, radioGroup, setText } from "../../../view/web/js/dom.js";
import { precise } from "../../../view/web/js/format.js";

/** @import { Child } from "../../../view/web/js/dom.js" */
/** @typedef {Child | {element: HTMLElement}} Part */
/**
 * @template Value
 * @typedef {{element: HTMLElement, readonly value: Value, set: (value: Value) => void}} Control
 */
/** @typedef {string | [value: string, label: string]} Choice */

/** The stops of a logarithmic slider. */
const LOG_STOPS = 100;

/** @param {Part} part */
export function nodeOf(part) {
  return typeof part === "string" || part instanceof Node ? part : part.element;
}

/**
 * A view: a picture that fills the window, and a panel of sections beside or below it.
 * @param {Part} stage
 * @param {...Part} sections
 */
export function layout(stage, ...sections) {
  return element(
    "div",
    { class: "layout" },
    element("div", { class: "stage" }, nodeOf(stage)),
    element("aside", { class: "panel", "aria-label": "Controls" }, ...sections.map(nodeOf)),
  );
}

/**
 * @param {string} title
 * @param {...Part} parts
 */
export function section(title, ...parts) {
  const head = element("h2", {}, title);
  return element("section", { class: "section", "aria-label": title }, head, ...parts.map(nodeOf));
}

/**
 * A section that stays shut until it is wanted, which keeps the panel short.
 * @param {string} title
 * @param {...Part} parts
 */
export function folded(title, ...parts) {
  const body = element("div", { class: "folded-body" }, ...parts.map(nodeOf));
  return element("details", { class: "section" }, element("summary", {}, title), body);
}

/**
 * Parts side by side, sharing the width.
 * @param {...Part} parts
 */
export function row(...parts) {
  return element("div", { class: "row" }, ...parts.map(nodeOf));
}

/** @param {string} text a quiet line of help */
export function note(text) {
  return element("p", { class: "note" }, text);
}

/**
 * A button with words on it. It ignores presses until the promise that `pressed` returns is settled.
 * @param {string} label
 * @param {() => unknown} pressed
 * @param {{primary?: boolean, icon?: string, title?: string}} [options] see icons.js
 */
export function action(label, pressed, { primary = false, icon: outline, title } = {}) {
  const made = element(
    "button",
    { type: "button", class: primary ? "action main" : "action", ...(title && { title }) },
    ...(outline ? [icon(outline)] : []),
    element("span", {}, label),
  );
  made.addEventListener("click", async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await pressed();
    } finally {
      made.ariaBusy = null;
    }
  });
  return made;
}

/**
 * @param {object} options
 * @param {string} options.label
 * @param {number} options.min
 * @param {number} options.max
 * @param {number} [options.step]
 * @param {number} [options.value]
 * @param {boolean} [options.log] spaces the values by ratio; `min` must be above 0
 * @param {(value: number) => string} [options.format]
 * @param {(value: number) => unknown} [options.input] called all through a drag
 * @param {(value: number) => unknown} [options.change] called when it is let go
 * @returns {Control<number>}
 */
export function slider({ label, min, max, step, value = min, log, format, input, change }) {
  const range = element("input", {
    type: "range",
    "aria-label": label,
    min: `${log ? 0 : min}`,
    max: `${log ? LOG_STOPS : max}`,
    step: `${log ? 1 : (step ?? (max - min) / 100)}`,
  });
  const reading = element("span", { class: "value", "aria-hidden": "true" });
  let held = false;

  const show = () => {
    range.ariaValueText = (format ?? precise)(value);
    setText(reading, range.ariaValueText);
    const share = (range.valueAsNumber - +range.min) / (+range.max - +range.min);
    range.style.setProperty("--share", `${share}`);
  };
  const place = (/** @type {number} */ to) => {
    value = to;
    range.valueAsNumber = log
      ? (LOG_STOPS * Math.log(Math.max(to, min) / min)) / Math.log(max / min)
      : to;
    show();
  };
  const read = () => {
    if (!log) return range.valueAsNumber;
    const round = Number((min * (max / min) ** (range.valueAsNumber / LOG_STOPS)).toPrecision(2));
    return Math.min(
      Math.max(step && step >= 1 ? Math.round(round / step) * step : round, min),
      max,
    );
  };
  range.addEventListener("input", () => {
    value = read();
    show();
    input?.(value);
  });
  range.addEventListener("change", () => change?.(value));
  range.addEventListener("pointerdown", () => (held = true));
  for (const type of ["pointerup", "pointercancel", "blur"]) {
    range.addEventListener(type, () => (held = false));
  }
  place(value);
  return {
    element: element("div", { class: "slider" }, element("span", {}, label), reading, range),
    get value() {
      return value;
    },
    set: (to) => void (held || place(to)),
  };
}

/** @param {Choice} choice */
function pairOf(choice) {
  return typeof choice === "string" ? [choice, choice] : choice;
}

/**
 * A value that is not among the choices is still shown, so `set` and `offer` come in any order.
 * `set` may say what to call the empty value.
 * @param {object} options
 * @param {string} options.label
 * @param {Choice[]} [options.choices]
 * @param {string} [options.value] by default the first choice
 * @param {(value: string) => unknown} [options.change]
 * @returns {Omit<Control<string>, "set"> & {set: (value: string, unlisted?: string) => void, offer: (choices: Choice[]) => void}}
 */
export function select({ label, choices = [], value, change }) {
  const list = element("select", { "aria-label": label });
  /** @type {string | undefined} */
  let unlistedLabel;
  const fill = () => {
    const pairs = choices.map(pairOf);
    if (value !== undefined && !pairs.some(([each]) => each === value)) {
      pairs.unshift([value, value || (unlistedLabel ?? "")]);
    }
    list.replaceChildren(...pairs.map(([each, text]) => new Option(text, each)));
    if (value !== undefined) list.value = value;
  };
  list.addEventListener("change", () => change?.((value = list.value)));
  fill();
  return {
    element: element("div", { class: "field" }, element("span", {}, label), list),
    get value() {
      return list.value;
    },
    set(to, unlisted) {
      if (to === value && unlisted === unlistedLabel) return;
      [value, unlistedLabel] = [to, unlisted];
      fill();
    },
    offer(offered) {
      if (JSON.stringify(offered) === JSON.stringify(choices)) return;
      choices = offered;
      fill();
    },
  };
}

/**
 * A few choices, all in sight.
 * @param {object} options
 * @param {string} options.label
 * @param {Choice[]} options.choices
 * @param {string} [options.value]
 * @param {(value: string) => unknown} [options.change]
 * @returns {Control<string>}
 */
export function segments({ label, choices, value = pairOf(choices[0])[0], change }) {
  const group = groupName();
  const parts = choices.map(pairOf).map(([each, text]) => {
    const input = radio(group, each === value, () => change?.(each));
    return { each, input, label: element("label", {}, input, text) };
  });
  return {
    element: radioGroup(label, "segments", parts),
    get value() {
      return parts.find(({ input }) => input.checked)?.each ?? value;
    },
    set: (to) => parts.forEach(({ each, input }) => (input.checked = each === to)),
  };
}

/**
 * @param {{label: string, value?: boolean, change?: (on: boolean) => unknown}} options
 * @returns {Control<boolean>}
 */
export function toggle({ label, value = false, change }) {
  const input = element("input", { type: "checkbox", role: "switch" });
  input.checked = value;
  input.addEventListener("change", () => change?.(input.checked));
  return {
    element: element("label", { class: "toggle" }, element("span", {}, label), input),
    get value() {
      return input.checked;
    },
    set: (on) => void (input.checked = on),
  };
}

/**
 * @param {object} options
 * @param {string} options.label
 * @param {string} [options.value]
 * @param {string} [options.placeholder]
 * @param {(text: string) => unknown} [options.change] called on Enter, and on leaving the field
 * @returns {Control<string>}
 */
export function textField({ label, value = "", placeholder = "", change }) {
  const input = element("input", { type: "text", placeholder, spellcheck: "false" });
  input.value = value;
  input.addEventListener("change", () => change?.(input.value));
  return {
    element: element("label", { class: "field" }, element("span", {}, label), input),
    get value() {
      return input.value;
    },
    set: (text) => void (document.activeElement === input || (input.value = text)),
  };
}
