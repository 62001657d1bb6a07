/** What every live view can do by hand: `addHands(stage)` gives it the box and car tools. */

import { Boxes } from "./boxes.js";
import { liftCars } from "./cars.js";
import { Hand } from "./hand.js";

/** @import { LiveStage } from "../live/stage.js" */

/**
 * @param {LiveStage} stage
 * @returns the hand, to which a view can add things of its own
 */
export function addHands(stage) {
  const hand = new Hand(stage);
  liftCars(stage, hand);
  new Boxes(stage, hand);
  stage.canvas.element.ariaKeyShortcuts += " B N P T Delete";
  return hand;
}
