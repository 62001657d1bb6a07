/** A network whose links can be picked, and their weights changed. */

import { element, setText } from "../../../web/js/dom.js";
import { number } from "../../../web/js/format.js";
import { extent, roundStep } from "../../../web/js/maths.js";
import { NetworkView, layered } from "../network.js";
import { action, note, row, section, slider } from "../widgets.js";

/** @import { Link } from "../network.js" */
/** @import { Focus, Tuned } from "./tuned.js" */

/** The slider reaches at least this many times the largest weight that the driver came with. */
const HEADROOM = 2;

/** @param {Tuned} room */
export function weightsSection(room) {
  /** @type {Link | undefined} */
  let link;
  let madeFor = "";
  const set = (/** @type {number} */ value) => {
    if (link) room.stream("set_weight", { index: link.index, value });
  };
  const sliderTo = (/** @type {number} */ most) =>
    slider({
      label: "Weight",
      min: -most,
      max: most,
      step: most / 200,
      format: (value) => number(value, 2),
      input: set,
    });
  let weight = sliderTo(1);
  const name = element("p", { class: "link-name", "aria-live": "polite" });
  const choose = (/** @type {Link | undefined} */ chosen) => {
    link = chosen;
    view.choose(link?.index ?? null);
    setText(name, link ? view.describe(link) : "");
    weight.set(link?.weight ?? 0);
  };
  const view = new NetworkView("The network: the arrow keys choose a link", choose);
  const whole = section(
    "Network",
    element("div", { class: "plot" }, view.element),
    name,
    weight,
    row(
      action("Flip its sign", () => set(-weight.value)),
      action("Cut the link", () => set(0)),
    ),
    note("Click a link to choose it. Orange carries a positive signal, and blue a negative one."),
  );
  whole.hidden = true;

  room.on("driver", ({ name: driver, network }) => {
    whole.hidden = !network;
    if (!network) return;
    const wiring = layered(network);
    const sizes = wiring.links.map((each) => Math.abs(each.weight));
    const [, largest] = extent(sizes);
    view.show(wiring);
    if (madeFor !== `${driver} ${sizes.length}`) {
      madeFor = `${driver} ${sizes.length}`;
      const old = weight.element;
      weight = sliderTo(roundStep(Math.max(HEADROOM * largest, 1)));
      old.replaceWith(weight.element);
      link = wiring.links[sizes.indexOf(largest)];
    }
    choose(wiring.links.find(({ index }) => index === link?.index));
  });

  return {
    element: whole,
    /** @param {Focus} focus */
    light({ activations, steering, pedal }) {
      const split = room.latest("driver")?.network?.outputs.length === 4;
      const outputs = split
        ? [pedal, -pedal, steering, -steering].map((value) => Math.max(value, 0))
        : [steering, pedal];
      if (!whole.hidden) view.light([...activations, ...outputs]);
    },
  };
}
