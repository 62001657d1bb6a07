/** Reads a binary frame. `apps/studio/world/frame.py` writes it, and the `cars` topic names its parts. */

/**
 * @typedef {Record<"edition" | "timeS" | "boxTimeS" | "focus" | "selected" | "input" | "cars"
 *   | "rays" | "gauges" | "activations" | "lapTimeS" | "otherRays", number>} Header
 * @typedef {Record<"aheadM" | "leftM" | "angle" | "rangeM" | "readingM" | "sensor", number>} Ray
 * @typedef {Record<"header" | "columns" | "rayColumns" | "otherRayColumns", readonly string[]>} Layout
 * @typedef {NonNullable<ReturnType<typeof readFrame>>} Frame
 */

/**
 * The rays, gauges and activations are the focus car's.
 * @param {ArrayBuffer} buffer
 * @param {Layout & {edition: number}} layout
 * @returns null for a frame of other cars than the layout's
 */
export function readFrame(buffer, layout) {
  const numbers = new Float32Array(buffer);
  let at = 0;
  const take = (/** @type {number} */ count) => numbers.subarray(at, (at += count));
  const named = (/** @type {readonly string[]} */ names) =>
    Object.fromEntries(Array.from(take(names.length), (value, index) => [names[index], value]));

  const header = /** @type {Header} */ (named(layout.header));
  if (header.edition !== layout.edition) return null;
  return {
    ...header,
    rows: take(header.cars * layout.columns.length),
    rays: Array.from({ length: header.rays }, () => /** @type {Ray} */ (named(layout.rayColumns))),
    gauges: take(header.gauges),
    activations: take(header.activations),
    otherRays: Array.from(
      { length: header.otherRays },
      () => /** @type {Ray & {car: number}} */ (named(layout.otherRayColumns)),
    ),
  };
}
