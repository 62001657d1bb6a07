"""Makes the README's pictures: `python docs/images/make.py [studio] [pass]`, by default both.

It needs Chromium on the PATH. The studio and the replay are the real ones, but this script winds
their clocks, so the films are as smooth on a slow machine as on a fast one.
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

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from lapcraft.apps.serve.address import listen, url_of
from lapcraft.apps.studio.app import make_studio_server
from lapcraft.apps.studio.studio import Studio
from lapcraft.learn.racing.entrants import Entrants
from lapcraft.model.tracks.load import load_track
from lapcraft.sim.race import Race
from lapcraft.view.reports.replay import ReplayedDrive, write_replay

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

PASS_TRACK, PASS_LAPS = "parkland", 3
PASS_PACES = 0.85, 0.88, 0.91, 0.94, 0.97, 1.0
"""Of the aces, from pole position back."""
PASS_SPAN_S = -2.7, 2.7
"""The film, from when the two cars are level. The replay's caption lasts a little longer."""
PASS_FRAME_MS = 60
PASS_LENGTHS = 6
"""Cars that are further apart than this many lengths are not both in the picture."""
PASS_STYLE = """
:root { --grid: var(--ground); }
.player .viewport { width: 600px; height: 400px; }
canvas { border-radius: 0; outline: none; }
.zoom, .dashboard, .pass-caption small { display: none; }
.pass-caption { left: 12px; max-width: none; translate: none; }
"""
"""Plain ground and few panels keep the file small."""


def shoot(page: Page, part: str) -> Image.Image:
    box = page.locator(part).bounding_box()
    return Image.open(BytesIO(page.screenshot(clip=box))).convert("RGB")


def save_film(name: str, frames: list[Image.Image], frame_ms: int, quality: int) -> None:
    first, *rest = frames
    options = {"duration": frame_ms, "loop": 0, "quality": quality, "minimize_size": True}
    first.save(HERE / name, save_all=True, append_images=rest, **options)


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
        return shoot(self.page, part)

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
    save_film("learning.webp", frames, FRAME_MS, quality=50)


def make_studio(browser: Browser, folder: Path) -> None:
    with (
        Studio(folder) as studio,
        listen("127.0.0.1", 0, None) as listener,
        serving(studio, listener),
        browser.new_page(viewport=WINDOW) as page,
    ):
        page.set_default_timeout(PATIENCE_MS)
        director = Director(studio, page)
        page.goto(f"{url_of(listener)}/?token={TOKEN}")
        page.get_by_text("cars of generation").wait_for()
        film(director)


def worth_of(passing: ReplayedDrive, passed: ReplayedDrive, time_s: float) -> float:
    """The best pass goes from well behind to well ahead, in a bend. One that will not do has 0."""
    times_s = time_s + np.linspace(*PASS_SPAN_S, 30)
    if times_s[0] < 0 or times_s[-1] > min(passing.time_s[-1], passed.time_s[-1]):
        return 0.0
    rows = np.searchsorted(passing.time_s, times_s)
    leads = (passing.progress_m[rows] - passed.progress_m[rows]) / passing.length_m
    touched = any(np.ptp(np.asarray(car.contacts)[rows]) for car in (passing, passed))
    if touched or np.abs(leads).max() > PASS_LENGTHS:
        return 0.0
    turned_rad = np.abs(np.diff(np.unwrap(passing.heading_rad[rows]))).sum()
    return float(min(-leads[0], leads[-1]) * (1 + turned_rad))


def make_pass(browser: Browser, folder: Path) -> None:
    track = load_track(PASS_TRACK)
    paces = {f"{number}.pace": pace for number, pace in enumerate(PASS_PACES, 1)}
    field = Entrants(["ace"] * len(paces), None, paces)
    race = Race.of_drivers(field.on(track, PASS_LAPS, solid=True), track, solid=True)
    drives = list(map(ReplayedDrive.of, race.run(record=True), field.labels))
    passes = [
        (worth_of(drive, drives[passed], time_s), time_s, drive.label, drives[passed].label)
        for drive in drives
        for time_s, passed in drive.passes
    ]
    worth, level_s, passing, passed = max(passes, default=(0.0, 0.0, "", ""))
    if worth <= 0:
        sys.exit("This race has no clean, close pass. Change PASS_PACES or PASS_TRACK.")
    print(f"Of {len(passes)} passes, this is {passing} passing {passed} at {level_s:.1f} s.")

    write_replay(folder / "race.html", track, drives)
    with browser.new_page(viewport=WINDOW, reduced_motion="reduce", color_scheme="dark") as page:
        page.goto((folder / "race.html").as_uri())
        page.add_style_tag(content=PASS_STYLE)
        page.emulate_media(color_scheme="light")  # The map reads its colours when this changes.
        page.get_by_label("Paths").uncheck()
        page.get_by_role("radio", name=passing).check()
        frames = []
        for time_s in level_s + np.arange(*PASS_SPAN_S, PASS_FRAME_MS / 1000):
            page.get_by_role("slider", name="Time").fill(f"{round(time_s, 2):g}")
            page.evaluate("new Promise(requestAnimationFrame)")
            frames.append(shoot(page, ".viewport"))
    save_film("pass.webp", frames, PASS_FRAME_MS, quality=33)


MAKERS = {"studio": make_studio, "pass": make_pass}


def main() -> None:
    names = sys.argv[1:] or list(MAKERS)
    if not MAKERS.keys() >= set(names):
        sys.exit(f"Name any of {', '.join(MAKERS)}, or none to make them all.")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("This needs Chromium on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                MAKERS[name](browser, Path(folder))


if __name__ == "__main__":
    main()
