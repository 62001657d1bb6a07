/** Train: a population learns on the track, above its curve and its leader's network. */

import { element } from "../../../../view/web/js/dom.js";
import { addDragging } from "../dragging/tools.js";
import { LiveStage } from "../live/stage.js";
import { layout } from "../widgets.js";
import { networkPanel } from "./network-panel.js";
import { carCard } from "./car-card.js";
import { cornersPanel } from "./corners.js";
import { curves } from "./curves.js";
import { recipeSection, commandSection } from "./run.js";
import { scoreboard } from "./scoreboard.js";
import { settings } from "./settings.js";

/** @import { App } from "../app.js" */
/** @import { Room } from "./messages.js" */

/**
 * @param {Room} room
 * @param {App} app
 */
export function mount(room, app) {
  const stage = new LiveStage(room);
  addDragging(stage);
  const track = element("div", { class: "roadside" }, stage.element);
  const network = networkPanel(room, stage);
  const corners = cornersPanel(room, stage, network);
  const readouts = [scoreboard(room, stage), curves(room), network, corners];
  return layout(
    element("div", { class: "train-stage" }, track, element("div", { class: "dock" }, ...readouts)),
    recipeSection(room, app),
    carCard(room, app),
    ...settings(room),
    commandSection(room),
  );
}
