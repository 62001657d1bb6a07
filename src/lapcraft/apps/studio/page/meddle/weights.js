/** A network whose links can be picked, and their weights changed. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { precise } from "../../../../view/web/js/format.js";
import { extent, roundStep } from "../../../../view/web/js/maths.js";
import { NetworkView, layered, outputSignals } from "../network.js";
import { action, note, row, section, slider } from "../widgets.js";

/** @import { Link } from "../network.js" */
/** @import { Focus, TuningRoom } from "./tuning.js" */

/** The slider reaches at least this many times the largest weight into the same unit. */
const HEADROOM = 2;

/** @param {TuningRoom} room */
export function weightsSection(room) {
  /** @type {Link | undefined} */
  let link;
  /** @type {Link[]} */
  let links = [];
  let madeFor = "";
  /** The unit whose weights the slider suits. */
  let scaledFor = -1;
  const set = (/** @type {number} */ value) => {
    if (link) room.stream("set_weight", { index: link.index, value });
  };
  const sliderTo = (/** @type {number} */ most) =>
    slider({
      label: "Weight",
      min: -most,
      max: most,
      step: most / 200,
      format: (value) => precise(value),
      input: set,
    });
  let weight = sliderTo(1);
  const name = element("p", { class: "link-name", "aria-live": "polite" });
  const choose = (/** @type {Link | undefined} */ chosen) => {
    link = chosen;
    if (link && link.to !== scaledFor) {
      const sizes = links.flatMap((each) => (each.to === link?.to ? [Math.abs(each.weight)] : []));
      const old = weight.element;
      [scaledFor, weight] = [link.to, sliderTo(roundStep(HEADROOM * extent(sizes)[1] || 1))];
      old.replaceWith(weight.element);
    }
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
    view.show(wiring);
    links = wiring.links;
    if (madeFor !== `${driver} ${links.length}`) {
      [madeFor, scaledFor] = [`${driver} ${links.length}`, -1];
      // The strongest link to the first output is the one whose change shows most.
      const first = wiring.layers.flat().length - network.outputs.length;
      const leading = links.filter(({ to }) => to === first);
      link = leading.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight))[0];
    }
    choose(links.find(({ index }) => index === link?.index));
  });

  return {
    element: whole,
    /** @param {Focus} focus */
    light(focus) {
      const outputs = room.latest("driver")?.network?.outputs;
      if (outputs) view.light([...focus.activations, ...outputSignals(outputs, focus)]);
    },
  };
}
