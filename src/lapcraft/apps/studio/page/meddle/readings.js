/** What each ray reads, as a bar and in metres, from the car's left to its right. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { distance, number } from "../../../../view/web/js/format.js";
import { folded } from "../widgets.js";

/** @import { Ray } from "./ray-diagram.js" */

export class Readings {
  #list = element("dl", { class: "readings" });
  /** @type {Record<"name" | "bar" | "figure", HTMLElement>[]} */
  #rows = [];
  /** @type {Ray[]} */
  #rays = [];
  element = folded("Readings", this.#list);

  constructor() {
    this.element.addEventListener("toggle", () => this.show(this.#rays));
  }

  /** @param {Ray[]} rays */
  show(rays) {
    this.#rays = rays;
    if (!this.element.open) return;
    if (rays.length !== this.#rows.length) {
      this.#rows = rays.map(() => ({
        name: element("dt"),
        bar: element("i"),
        figure: element("span"),
      }));
      this.#list.replaceChildren(
        ...this.#rows.flatMap(({ name, bar, figure }) => [
          name,
          element("dd", {}, element("span", { class: "gauge" }, bar), figure),
        ]),
      );
    }
    for (const [index, ray] of rays.toSorted((a, b) => b.angleDeg - a.angleDeg).entries()) {
      const { name, bar, figure } = this.#rows[index];
      setText(name, bearing(ray.angleDeg));
      setText(figure, reading(ray));
      bar.style.scale = `${Math.min(ray.readingM / ray.rangeM, 1).toFixed(2)} 1`;
      bar.classList.toggle("meets", ray.readingM < ray.rangeM);
    }
  }
}

/** @param {Ray} ray */
export function reading({ readingM, rangeM }) {
  return readingM < rangeM ? distance(readingM) : "clear";
}

/** @param {number} angleDeg left is positive */
export function bearing(angleDeg) {
  const size = number(Math.abs(angleDeg));
  return { 0: "ahead", 180: "behind" }[size] ?? `${size}° ${angleDeg > 0 ? "left" : "right"}`;
}
