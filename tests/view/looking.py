"""Reads what a page has really drawn."""

from typing import NamedTuple

ORANGE, BLUE, WHITE = (255, 171, 31), (92, 188, 246), (255, 255, 255)
"""The first car's colour, the second's, and that of the rays' tips."""

CARS = "The cars on the track"

_FIND = """async (canvas, colour) => {
  await new Promise(requestAnimationFrame);
  const { width, height } = canvas;
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  const pixels = new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer);
  const [wanted] = new Uint32Array(Uint8Array.of(...colour, 255).buffer);
  const [xs, ys] = [[], []];
  for (let i = pixels.indexOf(wanted); i >= 0; i = pixels.indexOf(wanted, i + 1)) {
    xs.push(i % width);
    ys.push(Math.floor(i / width));
  }
  const median = (values) => Int32Array.from(values).sort()[values.length >> 1];
  return [xs.length, median(xs), median(ys)];
}"""


class Patch(NamedTuple):
    """The number of pixels of one colour, and their median place."""

    pixels: int
    x: float
    y: float


def find(page, colour, canvas=CARS):
    return Patch(*page.get_by_role("img", name=canvas).evaluate(_FIND, list(colour)))


def scrub(page, time_s):
    page.get_by_role("slider", name="Time").fill(f"{time_s:g}")


def time_of(page):
    return float(page.get_by_role("slider", name="Time").input_value())
