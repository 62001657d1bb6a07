/** A card's picture, from the lines that the server fitted to it. */

import { shape } from "../../../../view/web/js/dom.js";

/** @import { Thumbnail } from "./messages.js" */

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
