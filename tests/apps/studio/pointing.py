"""Pointing at places in a live view's world, with a real mouse or finger."""

import numpy as np

from lapcraft.apps.studio.world.frame import RAY_COLUMNS, rays_of
from tests.apps.studio.serving import until

_FIND_STAGE = """async () => {
  const { LiveStage } = await import("/apps/studio/page/live/stage.js");
  const { repaint } = LiveStage.prototype;
  LiveStage.prototype.repaint = function () {
    window.stage = this;
    repaint.call(this);
  };
}"""
_TO_PIXELS = """async (point) => {
  const now = () => stage.camera.toScreen(...point);
  for (let before = [NaN]; !(Math.hypot(now()[0] - before[0], now()[1] - before[1]) < 0.05); ) {
    before = now();
    stage.repaint();
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  }
  const { left, top } = stage.canvas.element.getBoundingClientRect();
  return [left + now()[0], top + now()[1]];
}"""


class View:
    """A room on the page, paused, with the whole track in sight."""

    def __init__(self, visit, room):
        room.ask("pause")
        self.room, self.page = room, visit(room.name)
        self.page.evaluate(_FIND_STAGE)
        until(lambda: room.world)
        assert not room.playing
        room.ask("select")
        self.wait("window.stage?.scene && stage.frame && stage.camera.scale !== 1")
        self.page.evaluate("stage.follow(false)")
        self.canvas = self.page.get_by_label("The cars on the track")

    def wait(self, condition):
        self.page.wait_for_function(f"() => {condition}")

    def pixels(self, point):
        """Where a point of the world is, once the camera is at rest."""
        return self.page.evaluate(_TO_PIXELS, np.asarray(point, float).tolist())

    def click(self, point):
        self.page.mouse.click(*self.pixels(point))

    def drag(self, start, end):
        self.drag_pixels(self.pixels(start), self.pixels(end))

    def drag_pixels(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def swipe(self, start, end):
        """A drag by a finger."""
        screen = self.page.context.new_cdp_session(self.page)
        first, last = ([dict(zip("xy", self.pixels(at), strict=True))] for at in (start, end))
        for kind, points in (("touchStart", first), ("touchMove", last), ("touchEnd", [])):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.detach()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def keys(self, *keys):
        self.canvas.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def steps(self, count):
        """Drive on by tenths of a second."""
        for _ in range(count):
            self.room.ask("step")

    def ray(self, sensor, column):
        """As the engine has it, for the first car."""
        return rays_of(self.room.live.car(0))[sensor, RAY_COLUMNS.index(column)]


def middle(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
