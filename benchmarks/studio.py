"""The real `lapcraft studio` in headless Chromium: start, drawing, key lag, training rate, memory.

`python -m benchmarks.studio [PART...] [--minutes M] [--rounds N]` runs some parts, or shorter ones.
With no graphics card, Chromium draws on the cores that the server needs.
"""

import argparse
import csv
import json
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright
from websockets.sync.client import connect

from benchmarks.startup import COMMAND
from lapcraft.apps.studio.train.room import FIRST_TRACK

PARTS = ("start", "drawing", "keys", "rate", "memory")
CARS, SKILLED_GENERATION, DRAWING_S = 500, 30, 6.0
PRESSES = 60
RATE_S = 6.0
RECIPE = "recipe.toml"

_PROBE = Path(__file__).with_name("studio_probe.js")
_PATIENCE_S = 300


class Server(NamedTuple):
    url: str
    pid: int
    folder: Path
    began_s: float


@contextmanager
def server(recipe: str | None = None) -> Iterator[Server]:
    """In an empty folder. `recipe` is what to change in the one that it would open with."""
    with tempfile.TemporaryDirectory() as name:
        folder, command = Path(name), [*COMMAND, "studio", "--port", "0", "--no-browser", "--json"]
        if recipe is not None:
            (folder / RECIPE).write_text(f'extends = "racer"\ntracks = ["{FIRST_TRACK}"]\n{recipe}')
            command.append(RECIPE)
        began_s = time.time()
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                line = next(line for line in process.stdout if '"url"' in line)
                url = line.split('"url"')[1].split('"')[1]
                yield Server(url, process.pid, folder, began_s)
            finally:
                process.send_signal(signal.SIGINT)


@contextmanager
def visit(browser: Browser, studio: Server, room: str) -> Iterator[Page]:
    """Once its cars are drawn."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(path=_PROBE)
        page = context.new_page()
        page.goto(f"{studio.url}#{room}", timeout=_PATIENCE_S * 1000)
        wait(page, "probe.firstPaintMs")
        yield page


def wait(page: Page, condition: str) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not page.evaluate(condition):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        page.wait_for_timeout(50)


def tell(page: Page, room: str, command: str, **arguments: Any) -> None:
    page.evaluate("(parts) => probe.tell(...parts)", [room, command, arguments])


def start(browser: Browser, rounds: int) -> None:
    times = []
    for _ in range(rounds + 1):  # The first may have to compile.
        with server() as studio, visit(browser, studio, "train") as page:
            times.append(page.evaluate("probe.firstPaintMs") / 1000 - studio.began_s)
    print(f"From the command to cars drawn: {statistics.median(times[1:]):.1f} s")


def drawing(browser: Browser) -> None:
    """Of a generation that can drive. Script time includes the charts, and the probe's own."""
    recipe = f"[optimiser]\npopulation = {CARS}\n"
    with server(recipe) as studio, visit(browser, studio, "train") as page:
        tell(page, "train", "speed", rate=None)
        wait(page, f"probe.topics['train.progress'].generation >= {SKILLED_GENERATION}")
        tell(page, "train", "speed", rate=1)
        wait(page, f"probe.topics['train.cars'].cars.length === {CARS}")
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def counters() -> tuple[float, float, int]:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            script_s = next(each["value"] for each in metrics if each["name"] == "ScriptDuration")
            return time.perf_counter(), script_s, page.evaluate("probe.paints")

        follow = page.get_by_role("button", name="Follow the car")
        for _ in range(2):
            tell(page, "train", "skip")
            page.wait_for_timeout(2000)
            page.evaluate("probe.driving = []")
            before = counters()
            page.wait_for_timeout(1000 * DRAWING_S)
            seconds, script_s, paints = (b - a for a, b in zip(before, counters(), strict=True))
            view = "following" if follow.get_attribute("aria-pressed") == "true" else "whole track"
            print(
                f"{CARS} cars ({statistics.median(page.evaluate('probe.driving')):.0f} driving), "
                f"{view}: {paints / seconds:.1f} frames a second, "
                f"{1000 * script_s / paints:.1f} ms of script each"
            )
            follow.click()


def keys(browser: Browser) -> None:
    """From the key event to the end of rendering the first frame that the key has affected."""
    pause = random.Random(1)
    with server() as studio, visit(browser, studio, "drive") as page:
        page.keyboard.down("ArrowUp")
        page.wait_for_timeout(2000)
        page.evaluate("probe.lagsMs = []")
        for press in range(PRESSES):
            key = ("ArrowLeft", "ArrowRight")[press % 2]
            page.keyboard.down(key)
            page.wait_for_timeout(100)
            wait(page, f"probe.lagsMs.length > {press}")
            page.keyboard.up(key)
            page.wait_for_timeout(pause.uniform(50, 100))
        lags_ms = page.evaluate("probe.lagsMs")
    median, late = statistics.median(lags_ms), statistics.quantiles(lags_ms, n=20)[-1]
    print(f"Key press to drawn response: median {median:.0f} ms, 95th percentile {late:.0f} ms")


def flat_out(studio: Server, watch: bool) -> tuple[int, int, float]:
    """Two generations, and the seconds by the wall clock between the news of each."""
    news: list[tuple[int, float]] = []
    address = studio.url.replace("http", "ws").replace("/?", "/ws?")
    with connect(address, max_size=None, proxy=None) as socket:
        socket.send(json.dumps({"type": "look", "room": "train" if watch else None}))
        ask = {"type": "ask", "room": "train", "command": "speed", "args": {"rate": None}}
        for message in socket:
            if isinstance(message, bytes):
                socket.send(json.dumps({"type": "ack"}))
            elif (heard := json.loads(message)).get("topic") == "progress":
                if not news:
                    socket.send(json.dumps(ask))
                news.append((heard["value"]["generation"], time.perf_counter()))
                if len(news) > 4 and news[-1][1] - news[4][1] > RATE_S:
                    break
    return news[4][0], news[-1][0], news[-1][1] - news[4][1]


def command_line_s(first: int, last: int, recipe: str) -> float:
    """What `lapcraft train` takes between the same two generations of the same run."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, RECIPE).write_text(recipe)
        command = [*COMMAND, "train", RECIPE, "--generations", str(last), "--out", "run"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        with Path(folder, "run", "history.csv").open() as file:
            seconds = [float(row["seconds"]) for row in csv.DictReader(file)]
    return seconds[last - 1] - seconds[first - 1]


def rate(browser: Browser, rounds: int) -> None:
    ratios: dict[str, list[float]] = {"frames sent but not drawn": [], "the page drawing": []}
    for _ in range(rounds):
        for drawn, found in enumerate(ratios.values()):
            with server("") as studio:
                if drawn:
                    with visit(browser, studio, "train"):
                        first, last, seconds = flat_out(studio, watch=False)
                else:
                    first, last, seconds = flat_out(studio, watch=True)
                recipe = (studio.folder / RECIPE).read_text()
            found.append(command_line_s(first, last, recipe) / seconds)
    for name, found in ratios.items():
        print(
            f"Flat out, with {name}: {statistics.median(found):.0%} of the command line's rate "
            f"({min(found):.0%} to {max(found):.0%})"
        )


def memory(browser: Browser, minutes: float) -> None:
    """Each tenth of the time is half flat out and half watched, and ends with a reload."""
    sizes_mb = []
    with server() as studio, visit(browser, studio, "train") as page:
        for _ in range(10):
            for speed in (None, 4):
                tell(page, "train", "speed", rate=speed)
                page.wait_for_timeout(minutes * 3000)
            page.reload()
            wait(page, "probe.firstPaintMs")
            kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(studio.pid)])
            sizes_mb.append(int(kilobytes) / 1024)
        generations = page.evaluate("probe.topics['train.progress'].generation")
    sizes = ", ".join(f"{size:.0f}" for size in sizes_mb)
    print(f"Server memory over {minutes:g} minutes and {generations:,} generations: {sizes} MB")


def main(parts: Sequence[str] = PARTS, minutes: float = 10, rounds: int = 3) -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        runs: dict[str, Callable[[], None]] = {
            "start": lambda: start(browser, rounds),
            "drawing": lambda: drawing(browser),
            "keys": lambda: keys(browser),
            "rate": lambda: rate(browser, rounds),
            "memory": lambda: memory(browser, minutes),
        }
        for part in parts:
            runs[part]()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--minutes", type=float, default=10, help="of the memory run")
    parser.add_argument("--rounds", type=int, default=3, help="of the start and the rate")
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"choose from: {', '.join(PARTS)}")
    main(given.parts or PARTS, given.minutes, given.rounds)
