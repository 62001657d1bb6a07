/** The tools with which boxes and cars are dragged in every live view. */

import { Boxes } from "./boxes.js";
import { liftCars } from "./cars.js";
import { Dragger } from "./dragger.js";

/** @import { LiveStage } from "../live/stage.js" */

/**
 * @param {LiveStage} stage
 * @returns the dragger, to which a view can add things of its own
 */
export function addDragging(stage) {
  const dragger = new Dragger(stage);
  liftCars(stage, dragger);
  new Boxes(stage, dragger);
  stage.canvas.element.ariaKeyShortcuts += " B N P T Delete";
  return dragger;
}
