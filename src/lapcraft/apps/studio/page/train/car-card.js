/** The clicked car, or else the run's best driver: race it, meddle with it, or save it. */

import { button, element, icon, setText } from "../../../../view/web/js/dom.js";
import { number, precise } from "../../../../view/web/js/format.js";
import { sendButton } from "../handover.js";
import { ICONS } from "../icons.js";
import { toast } from "../toast.js";
import { action, note, row, section } from "../widgets.js";
import { genes } from "./genes.js";

/** @import { App } from "../app.js" */
/** @import { Focus, Room } from "./messages.js" */

/**
 * @param {Room} room
 * @param {App} app
 */
export function carCard(room, app) {
  const [name, standing, geneView] = [element("b"), note(""), genes()];
  const release = button("Let go of this car", icon(ICONS.close), () =>
    room.ask("select", { car: null }),
  );
  const save = async () => toast(`Saved as ${await room.ask("save")}. Download it from Keep.`);
  const card = section(
    "Driver",
    element("div", { class: "who" }, element("div", {}, name, standing), release),
    geneView,
    row(
      sendButton(app, room, "drive", { label: "Race", title: "Drive against it yourself" }),
      sendButton(app, room, "meddle", { label: "Meddle", title: "Change its rays and weights" }),
      action("Save", save, { icon: ICONS.download, title: "Save it as a driver's file" }),
    ),
  );
  room.on("focus", (focus) => {
    release.hidden = !focus.selected;
    // With no network to show, the dock has the genes already.
    geneView.element.hidden = !focus.selected || !focus.network;
    setText(name, focus.selected ? focus.label : "The best so far");
    setText(standing, focus.selected ? describe(focus) : "Click any car to see its genes.");
    if (focus.selected) geneView.show(focus);
  });
  return card;
}

/** @param {Focus} focus */
function describe({ score, rank, kind }) {
  if (score === null || rank === null) return `A ${kind} driver, which is not learning.`;
  return `Score ${precise(score)}, rank ${number(rank)}`;
}
