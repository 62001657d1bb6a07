/** The network of the leader, or of the clicked car, lighting up as it drives. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { NetworkView, layered, outputSignals } from "../network.js";
import { genes } from "./genes.js";

/** @import { LiveStage } from "../live/stage.js" */
/** @import { Room } from "./messages.js" */

/**
 * A driver with no network shows its genes instead.
 * @param {Room} room
 * @param {LiveStage} stage
 */
export function networkPanel(room, stage) {
  const [title, view, geneView] = [element("h3"), new NetworkView("The car's network"), genes()];
  const plot = element("div", { class: "plot" }, view.element);
  room.on("focus", (focus) => {
    const { network } = focus;
    const whose = focus.selected ? "This car's" : "The leader's";
    setText(title, `${whose} ${network ? "network" : "genes"}`);
    [plot.hidden, geneView.element.hidden] = [!network, Boolean(network)];
    if (network) view.show(layered(network));
    else geneView.show(focus);
  });
  stage.onFrame(({ activations }) => {
    const [outputs, car] = [room.latest("focus")?.network?.outputs, stage.focus];
    if (!outputs || !car) return;
    view.light([...activations, ...outputSignals(outputs, car)]);
  });
  return element(
    "section",
    { class: "brain", "aria-label": "Network" },
    title,
    plot,
    geneView.element,
  );
}
