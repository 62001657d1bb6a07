/** One car's speed, lap clock, steering and pedal, to lay over a map. */

import { element, setText } from "./dom.js";
import { clock, number } from "./format.js";
import { clamp } from "./maths.js";
import { stateChip } from "./states.js";

/** @import { State } from "./drive.js" */

export class Dashboard {
  #speed = element("b");
  #kmh = element("span", { class: "kmh" });
  #lap = element("span");
  #clock = element("span", { class: "clock" });
  #steering = element("i");
  #pedal = element("i");
  #doing = element("div", { class: "doing", hidden: "" });

  element = element(
    "div",
    { class: "dashboard" },
    element("div", { class: "speed" }, this.#speed, " m/s", this.#kmh),
    this.#lap,
    this.#clock,
    element("span", {}, "Steering"),
    element("span", { class: "bar" }, this.#steering),
    element("span", {}, "Pedal"),
    element("span", { class: "bar" }, this.#pedal),
    this.#doing,
  );

  /**
   * @param {Pick<State, "speedMps" | "steering" | "pedal" | "doing">} state
   * @param {string} lapName
   * @param {number} lapS
   */
  show({ speedMps, steering, pedal, doing }, lapName, lapS) {
    this.#doing.hidden = !doing;
    if (doing && this.#doing.textContent !== doing.name) {
      this.#doing.replaceChildren(stateChip(doing));
    }
    setText(this.#speed, number(speedMps, 1));
    setText(this.#kmh, `${number(speedMps * 3.6)} km/h`);
    setText(this.#lap, lapName);
    setText(this.#clock, clock(lapS));
    this.#steering.style.scale = `${clamp(-steering, -1, 1)} 1`;
    this.#pedal.style.scale = `${clamp(pedal, -1, 1)} 1`;
    this.#pedal.className = pedal < 0 ? "braking" : "driving";
  }
}
