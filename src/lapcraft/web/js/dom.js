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
