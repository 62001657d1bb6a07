/** A card's picture, from the lines that the server fitted to it. */

/** @import { Thumbnail } from "./messages.js" */

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** @param {[number, number][][]} lines */
function outline(lines) {
  return lines.map((line) => (line.length ? `M${line.join("L")}` : "")).join("");
}

/** @param {Thumbnail} [picture] */
export function drawn(picture) {
  const svg = shape("svg", {
    class: "keep-picture",
    viewBox: "0 0 160 100",
    "aria-hidden": "true",
  });
  if (!picture) return svg;
  const { walls, curve, body, rays } = picture;
  const shut = walls.every((line) => `${line[0]}` === `${line.at(-1)}`);
  const paths = {
    under: curve.length && walls.length ? `${outline([curve])}V100H0Z` : "",
    curve: outline([curve]),
    [shut ? "road" : "walls"]: outline(walls),
    rays: outline(rays),
    body: body.length ? `${outline([body])}Z` : "",
  };
  for (const [name, d] of Object.entries(paths)) {
    if (d) svg.append(shape("path", { class: `keep-${name}`, d }));
  }
  return svg;
}
