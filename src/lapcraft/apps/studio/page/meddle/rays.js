/** The car's rays: tips to drag, the chosen ray's angle and length, and what each ray reads. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { distance } from "../../../../view/web/js/format.js";
import { note, row, section, select, slider } from "../widgets.js";
import { RayDiagram } from "./ray-diagram.js";
import { bearing, reading } from "./readings.js";

/** @import { Focus, TuningRoom } from "./tuning.js" */

/** A lidar has too many rays to draw a handle for each. */
const MOST_SHOWN = 48;

export class RaysSection {
  /** The sensor that the sliders belong to. */
  chosen = 0;
  #room;
  /** @type {Focus["rays"]} */
  #rays = [];
  #longestM = 0;
  #diagram = new RayDiagram(
    (sensor) => this.choose(sensor),
    (sensor, angleDeg, rangeM) => this.aim(sensor, angleDeg, rangeM),
  );
  #which = select({ label: "Ray", change: (sensor) => this.choose(Number(sensor)) });
  #reading = element("output", { "aria-label": "Its reading", "aria-live": "off" });
  #angle = slider({
    label: "Angle",
    min: -180,
    max: 180,
    step: 1,
    format: (value) => bearing(-value),
    input: (value) => this.aim(this.chosen, -value, null),
  });
  #length = this.#lengthSlider(0, 1);

  /** @param {TuningRoom} room */
  constructor(room) {
    this.#room = room;
    this.element = section(
      "Rays",
      element("div", {}, this.#diagram.element),
      row(
        this.#which,
        element("div", { class: "field" }, element("span", {}, "Reads"), this.#reading),
      ),
      row(this.#angle, this.#length),
      note("Drag a tip, here or on the track."),
    );
    this.element.hidden = true;
    room.on("driver", ({ rays, shortestRayM, longestRayM }) => {
      this.element.hidden = !rays.length;
      if (longestRayM !== this.#longestM) {
        const old = this.#length.element;
        [this.#longestM, this.#length] = [
          longestRayM,
          this.#lengthSlider(shortestRayM, longestRayM),
        ];
        old.replaceWith(this.#length.element);
      }
      this.#which.offer(rays.map(({ sensor }) => [`${sensor}`, `Ray ${sensor}`]));
      this.choose(this.chosen);
    });
  }

  /** Those that have a tip to drag: all of a few, or an even sample and the chosen one. */
  get handled() {
    const every = Math.ceil(this.#rays.length / MOST_SHOWN);
    return this.#rays.filter(({ sensor }, index) => !(index % every) || sensor === this.chosen);
  }

  /** @param {number} sensor */
  choose(sensor) {
    const rays = this.#room.latest("driver")?.rays ?? [];
    const ray = rays.find((each) => each.sensor === sensor) ?? rays[0];
    if (!ray) return;
    this.chosen = ray.sensor;
    this.#which.set(`${ray.sensor}`);
    // The slider's left is the car's left.
    this.#angle.set(-ray.angleDeg);
    this.#length.set(ray.rangeM);
    this.#draw();
  }

  /**
   * @param {number} sensor
   * @param {number | null} angleDeg
   * @param {number | null} rangeM
   */
  aim(sensor, angleDeg, rangeM) {
    this.#room.stream("aim_ray", { sensor, angle_deg: angleDeg, range_m: rangeM });
  }

  /** @param {Focus} focus */
  light({ rays }) {
    this.#rays = rays;
    this.#draw();
  }

  #draw() {
    this.#diagram.show(this.handled, this.chosen, this.#longestM || 1);
    const ray = this.#rays.find(({ sensor }) => sensor === this.chosen);
    setText(this.#reading, ray ? reading(ray) : "");
  }

  /**
   * @param {number} min
   * @param {number} max
   */
  #lengthSlider(min, max) {
    const input = (/** @type {number} */ value) => this.aim(this.chosen, null, value);
    return slider({ label: "Length", min, max, format: distance, input });
  }
}
