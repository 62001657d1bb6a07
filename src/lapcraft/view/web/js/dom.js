/** Builds elements. Strings always become text, never markup. */

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...Child} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Leaves the node alone if its text is already right, so that it is cheap to call every frame.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * A chip of colour that ties a name to a line or a car.
 * @param {string} colour any CSS colour
 */
export function swatch(colour) {
  const chip = element("span", { class: "swatch" });
  chip.style.background = colour;
  return chip;
}

/**
 * @param {string} name what the button does, for tooltips and screen readers
 * @param {Child} face
 * @param {() => void} action
 */
export function button(name, face, action) {
  const made = element("button", { type: "button", "aria-label": name, title: name }, face);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} name
 * @param {boolean} checked
 * @param {(checked: boolean) => void} changed
 */
export function checkbox(name, checked, changed) {
  const input = element("input", { type: "checkbox" });
  input.checked = checked;
  input.addEventListener("change", () => changed(input.checked));
  return element("label", { class: "check" }, input, name);
}

let groups = 0;

/** A name for a set of radio buttons that no other set on the page has. */
export function groupName() {
  return `group-${++groups}`;
}

/**
 * @param {string} group
 * @param {boolean} checked
 * @param {() => void} chosen
 */
export function radio(group, checked, chosen) {
  const input = element("input", { type: "radio", name: group });
  input.checked = checked;
  input.addEventListener("change", chosen);
  return input;
}

/**
 * @param {string} name
 * @param {string} style its class
 * @param {{label: HTMLElement}[]} choices
 */
export function radioGroup(name, style, choices) {
  const labels = choices.map(({ label }) => label);
  return element("div", { class: style, role: "radiogroup", "aria-label": name }, ...labels);
}

/**
 * As `element`, for a part of an SVG picture.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...Child} children
 */
export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

/**
 * @param {string} outline an SVG path, filled, in a box of 16 by 16
 */
export function icon(outline) {
  const path = shape("path", { d: outline });
  return shape("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, path);
}
