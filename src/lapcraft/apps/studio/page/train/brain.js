/** The network of the leader, or of the clicked car, lighting up as it drives. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { NetworkView, layered } from "../network.js";
import { genes } from "./genes.js";

/** @import { LiveStage } from "../live/stage.js" */
/** @import { Room } from "./messages.js" */

/**
 * A driver with no network shows its genes instead.
 * @param {Room} room
 * @param {LiveStage} stage
 */
export function brain(room, stage) {
  const [title, view, strand] = [element("h3"), new NetworkView("The car's network"), genes()];
  const plot = element("div", { class: "plot" }, view.element);
  room.on("focus", (focus) => {
    const { network } = focus;
    const whose = focus.selected ? "This car's" : "The leader's";
    setText(title, `${whose} ${network ? "network" : "genes"}`);
    [plot.hidden, strand.element.hidden] = [!network, Boolean(network)];
    if (network) view.show(layered(network));
    else strand.show(focus);
  });
  stage.onFrame(({ activations }) => {
    const [outputs, car] = [room.latest("focus")?.network?.outputs, stage.focus];
    if (!outputs || !car) return;
    view.light([...activations, ...outputs.map((name) => outputOf(name, car))]);
  });
  return element(
    "section",
    { class: "brain", "aria-label": "Network" },
    title,
    plot,
    strand.element,
  );
}

/**
 * @param {string} name of an output; a driver may have one for each way that a control moves
 * @param {{steering: number, pedal: number}} controls
 */
function outputOf(name, { steering, pedal }) {
  const half = { drive: pedal, brake: -pedal, left: steering, right: -steering }[name];
  if (half !== undefined) return Math.max(half, 0);
  return name === "pedal" ? pedal : steering;
}
