/** Numbers as people read them. */

/**
 * @param {number} value
 * @param {number} [decimals]
 */
export function number(value, decimals = 0) {
  const [whole, fraction] = Math.abs(value).toFixed(decimals).split(".");
  const digits = whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
  return value < 0 && /[1-9]/.test(digits) ? `−${digits}` : digits;
}

/**
 * Three significant digits or all the whole ones, with no zeros trailing the point.
 * @param {number} value
 */
export function precise(value) {
  const decimals = value ? Math.min(2 - Math.floor(Math.log10(Math.abs(value))), 8) : 0;
  return decimals > 0 ? number(value, decimals).replace(/\.?0+$/, "") : number(value);
}

/**
 * A stopwatch's reading, such as 1:43.20.
 * @param {number} seconds
 * @param {number} [decimals] at least 1
 */
export function clock(seconds, decimals = 2) {
  const rounded = Number(Math.max(seconds, 0).toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals + 3, "0")}`;
}

/** @param {number} metres */
export function distance(metres) {
  return `${number(metres, Math.abs(metres) < 100 ? 1 : 0)}\u00a0m`;
}

/**
 * A name such as `wrong_way` as the start of a sentence.
 * @param {string} name
 */
export function sentence(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
