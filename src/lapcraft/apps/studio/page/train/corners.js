/** For a driver that follows a plan: the time that the best so far loses in each corner. */

import { element, setText } from "../../../../view/web/js/dom.js";
import { TimedLine, TimeLostMap } from "../../../../view/web/js/time-lost.js";

/** @import { Scene } from "../../../../view/web/js/track.js" */
/** @import { LiveStage } from "../live/stage.js" */
/** @import { Room } from "./messages.js" */

/**
 * It colours the line on the stage too.
 * @param {Room} room
 * @param {LiveStage} stage
 * @param {HTMLElement} usual what it takes the place of
 */
export function cornersPanel(room, stage, usual) {
  const [title, map] = [element("h3"), new TimeLostMap(true)];
  const name = { class: "corners", "aria-label": "Corners", hidden: "" };
  const panel = element("section", name, title, map.element);
  /** @type {Scene | null} */
  let scene = null;
  const show = () => {
    scene = stage.scene;
    if (scene && stage.timedLine) map.show(scene, stage.timedLine);
  };
  room.on("time_lost", (lap) => {
    stage.timedLine = lap ? new TimedLine(lap) : null;
    [panel.hidden, usual.hidden] = [!lap, Boolean(lap)];
    setText(title, stage.timedLine?.summary ?? "");
    stage.repaint();
    show();
  });
  stage.addTool({
    draw(context, pixel) {
      if (stage.scene !== scene) show();
      stage.timedLine?.drawLabels(context, pixel);
    },
  });
  return panel;
}
