/** The scenery, which is kept as a picture for as long as the camera stands still. */

import { drawScenery } from "./scenery.js";
import { palette } from "./theme.js";

/** @import { Camera } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
/** @import { Scenery } from "./scenery.js" */
/** @import { Scene } from "./track.js" */

export class Backdrop {
  #picture = document.createElement("canvas");
  #lastView = "";
  #keptView = "";

  /**
   * @param {Context} context
   * @param {Camera} camera
   * @param {Scene & {scenery: Scenery}} scene always the same one
   */
  draw(context, camera, scene) {
    const { width, height } = context.canvas;
    const view = [...Object.values(camera.visible), width, height, palette.grass].join();
    if (view !== this.#lastView) {
      this.#lastView = view;
      return drawScenery(context, camera, scene, scene.scenery);
    }
    if (view !== this.#keptView) {
      this.#keptView = view;
      Object.assign(this.#picture, { width, height });
      const own = /** @type {Context} */ (this.#picture.getContext("2d", { alpha: false }));
      own.setTransform(context.getTransform());
      drawScenery(own, camera, scene, scene.scenery);
    }
    context.drawImage(this.#picture, 0, 0, camera.screen.width, camera.screen.height);
  }
}
