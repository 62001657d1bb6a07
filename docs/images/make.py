"""Makes the README's picture and animation of the studio: `python docs/images/make.py`.

It needs Chromium on the PATH. The studio is the real one, but this script winds its clock, so the
film is as smooth on a slow machine as on a fast one.
"""

import secrets
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from lapcraft.apps.serve.address import listen, url_of
from lapcraft.apps.studio.app import make_studio_server
from lapcraft.apps.studio.studio import Studio

HERE = Path(__file__).parent
WINDOW = {"width": 1440, "height": 900}
FILM_WIDTH = 760
FRAME_MS = 80
RATE = 4
"""Simulated seconds to one of film, as the page says."""
SCENES = {2: 6.0, 8: 11.0, 30: 17.0}
"""The generations that are filmed, each for so many simulated seconds."""
PICTURE = 9, 20.0
"""The generation and time of the picture."""
PATIENCE_MS = 300_000
TOKEN = secrets.token_hex()


class Director:
    def __init__(self, studio: Studio, page: Page) -> None:
        self.room, self.page = studio.rooms["train"], page
        self.room.tick = lambda elapsed_s: None  # The cars move only when they are told to.

    def wait(self, condition: Callable[[], object]) -> None:
        for _ in range(PATIENCE_MS // 10):
            if condition():
                return
            self.page.wait_for_timeout(10)
        sys.exit("The studio stopped answering.")

    def go_to(self, generation: int) -> None:
        while (now := self.room.latest("progress").generation) < generation:
            self.room.ask("skip")
            self.wait(lambda now=now: self.room.latest("progress").generation > now)

    def drive(self, seconds: float) -> None:
        done: Future[None] = Future()

        def advance() -> None:
            self.room.advance(round(seconds / self.room.live.step_s))
            self.room.drive_for(0)
            self.room.redraw()
            done.set_result(None)

        self.room.soon(advance)
        done.result(PATIENCE_MS / 1000)
        self.page.wait_for_timeout(FRAME_MS)

    def shoot(self, part: str = "body") -> Image.Image:
        box = self.page.locator(part).bounding_box()
        return Image.open(BytesIO(self.page.screenshot(clip=box))).convert("RGB")

    def scene(self, seconds: float) -> Iterator[Image.Image]:
        step_s = RATE * FRAME_MS / 1000
        for _ in range(round(seconds / step_s)):
            self.drive(step_s)
            frame = self.shoot(".train-stage")
            frame.thumbnail((FILM_WIDTH, frame.height), Image.Resampling.LANCZOS)
            yield frame

    def picture(self, seconds: float) -> Image.Image:
        """In the dark theme, with the leader clicked."""
        self.drive(seconds - 2)
        for _ in range(5):  # The last of the way slowly, to leave skid marks.
            self.drive(0.4)
        self.room.ask("select", car=self.room.latest("focus").car)
        self.page.emulate_media(color_scheme="dark")
        self.page.get_by_role("button", name="Let go of this car").wait_for()
        self.page.wait_for_timeout(1500)
        picture = self.shoot()
        self.room.ask("select")
        self.page.emulate_media(color_scheme="light")
        return picture


@contextmanager
def serving(studio: Studio, listener: socket.socket) -> Iterator[None]:
    server = make_studio_server(studio, TOKEN)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


def film(director: Director) -> None:
    room, frames = director.room, []
    room.ask("start", recipe="racer", track="sketch")
    director.wait(lambda: room.latest("run").track == "sketch" and not room.latest("busy"))
    room.ask("adjust", key="optimiser.population", value=100)
    room.ask("again")  # So that there are 100 from the first.
    director.wait(lambda: room.latest("progress").population == 100 and not room.latest("busy"))
    room.publish("last_curve", None)
    director.page.wait_for_timeout(2000)
    for generation in sorted({*SCENES, PICTURE[0]}):
        director.go_to(generation)
        if generation in SCENES:
            frames += director.scene(SCENES[generation])
        else:
            director.picture(PICTURE[1]).save(HERE / "studio.webp", quality=90, method=6)
    first, *rest = frames
    options = {"duration": FRAME_MS, "loop": 0, "quality": 50, "minimize_size": True}
    first.save(HERE / "learning.webp", save_all=True, append_images=rest, **options)


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("This needs Chromium on the PATH.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Studio(Path(folder)) as studio,
        listen("127.0.0.1", 0, None) as listener,
        serving(studio, listener),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(PATIENCE_MS)
        director = Director(studio, page)
        page.goto(f"{url_of(listener)}/?token={TOKEN}")
        page.get_by_text("cars of generation").wait_for()
        film(director)


if __name__ == "__main__":
    main()
