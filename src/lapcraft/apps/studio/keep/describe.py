"""A card for each kind of thing in the library."""

import contextlib
import csv
import math
from collections.abc import Callable
from pathlib import Path

from lapcraft.apps.studio.file_kinds import Kind
from lapcraft.apps.studio.file_routes import export_url, file_url, report_url, target_url
from lapcraft.apps.studio.keep.card import Card, Thumbnail
from lapcraft.apps.studio.keep.pictures import (
    car_picture,
    curve_of,
    line_picture,
    run_picture,
    walls_of,
)
from lapcraft.apps.studio.library import Library, as_argument
from lapcraft.apps.studio.places import Place, home_flags, home_of
from lapcraft.exports.targets import TARGETS
from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.io.shell import command_line
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.vocabulary import control_named
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.read import read_recipe, track_entries
from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.learn.runs.folder import DRIVER_FILE, HISTORY_FILE, REPORT_FILE
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.builtin import DEFAULT as DEFAULT_TRACK
from lapcraft.model.tracks.folders import track_files
from lapcraft.model.tracks.geometry import path_of

_LARGEST_LOG_BYTES = 16 * 2**20
"""A larger one is not read just for its card."""


def describe(library: Library, kind: Kind, name: str) -> Card:
    return _DESCRIBERS[kind](library, name)


def own_file(library: Library, name: str, label: str = "File") -> dict[str, str]:
    """Its download, unless it is built in."""
    with contextlib.suppress(InputError):
        return {"Zip" if library.path(name).is_dir() else label: file_url(name)}
    return {}


def _run(library: Library, name: str) -> Card:
    folder = library.path(name)
    job, history = load_job(folder), _history(folder / HISTORY_FILE)
    # The last, since an earlier one may be from before the road was iced or blocked.
    laps = [each for each in history["best_lap_s"][-1:] if math.isfinite(each)]
    generations, lap = len(history["best_score"]), f"{laps[0]:.2f} s" if laps else None
    drives = (folder / DRIVER_FILE).is_file()
    parts = {"Driver": DRIVER_FILE, "History": HISTORY_FILE}
    commands = {"Go on with it": _line("train", as_argument(name), "--resume", "--seconds", "60")}
    commands |= {"Repeat it": _line("train", as_argument(name))}
    return Card(
        caption=f"{_count(generations, 'generation')} · {lap or 'no lap yet'}",
        picture=run_picture(job.tracks[0], history["best_score"]),
        facts={
            "Track": _among(job.tracks[0].name, len(job.tracks)),
            "Generations": f"{generations:,}",
            "Best lap": lap or "None yet",
            **_driver_facts(job.recipe),
            "Seed": str(job.recipe.seed),
        },
        downloads=own_file(library, name)
        | {key: file_url(f"{name}/{n}") for key, n in parts.items() if (folder / n).is_file()},
        exports=_exports(name, job.recipe) if drives else {},
        report=_report(library, name),
        commands=commands | ({"Race it": _line("race", as_argument(name))} if drives else {}),
        drives=drives,
    )


def _history(path: Path) -> dict[str, list[float]]:
    try:
        rows = list(csv.DictReader(read_text(path).splitlines())) if path.exists() else []
        return {
            key: [float(row[key] or "nan") for row in rows] for key in ("best_score", "best_lap_s")
        }
    except InputError:
        raise
    except (KeyError, ValueError, csv.Error):
        raise InputError(f"{path} is damaged. Going on with the run writes it again.") from None


def _driver(library: Library, name: str) -> Card:
    driver, beside = library.driver(name), Path(name).parent.as_posix()
    home, where = home_of(library, name), home_flags(library, name) or []
    if not where and not home and not builtin_name(name):
        where = ["--track", DEFAULT_TRACK]
    commands = {"Race it": _line("race", as_argument(name), *where)} if driver.has_car else {}
    senses = _count(sum(len(fan.angles_in_use_deg) for fan in driver.car.rays), "ray")
    picture = car_picture(driver.car) if driver.has_car else Thumbnail()
    if isinstance(kind := driver.driver, Ace):
        senses = _count(len(kind.plans), "plan") if kind.plans else "plans any track"
        if kind.plans:
            picture = line_picture(path_of(kind.plans[0].points, kind.plans[0].closed))
    return Card(
        caption=f"{kind.kind.capitalize()} · {senses if driver.has_car else 'no car'}",
        picture=picture,
        facts=_driver_facts(driver) | ({"Track": _place_text(home)} if home else {}),
        downloads={"Driver": export_url("driver.json", name)},
        exports=_exports(name, driver),
        report=_report(library, name) or _report(library, beside),
        commands=commands | {"Serve it": _line("serve", as_argument(name))},
        drives=driver.has_car,
    )


def _place_text(place: Place) -> str:
    count = len(place.boxes)
    return place.track.name + f", with {count} box{'es' * (count > 1)}" * bool(count)


def _report(library: Library, name: str) -> str | None:
    """A run that is training writes its report when that is asked for."""
    with contextlib.suppress(InputError):
        folder = library.path(name)
        if folder.is_dir() and ((folder / REPORT_FILE).is_file() or library.live_run(folder)):
            return report_url(name)
    return None


def _exports(name: str, driver: Driver) -> dict[str, str]:
    """A target that takes a track drives there, and so needs a car."""
    return {
        target.label: target_url(to, name)
        for to, target in TARGETS.items()
        if not target.bare and (driver.has_car or "track" not in target.takes)
    }


def _driver_facts(driver: Driver) -> dict[str, str]:
    kind, car = driver.driver.kind.capitalize(), driver.car
    if not driver.has_car:
        return {"Driver": kind, "Car": "None: it was fitted to another game's log"}
    return {"Driver": kind, "Car": car.name, "Top speed": f"{car.top_speed_mps:.3g} m/s"}


def _track(library: Library, name: str) -> Card:
    track = library.track(name)
    shape, length = "Circuit" if track.closed else "Open road", f"{track.length_m:,.0f} m"
    shape = shape if track.waypoints is None else "Arena"
    forms = {"JSON": export_url("track.json", name), "Centre line": export_url("track.csv", name)}
    original = {} if name.endswith(".json") else own_file(library, name, "Original")
    return Card(
        caption=f"{shape} · {length}",
        picture=Thumbnail(walls=walls_of(track)),
        facts={"Name": track.name, "Length": length, "Narrowest": f"{track.width_min_m:.3g} m"},
        downloads=forms | original,
        commands={"Train on it": _line("train", "--track", as_argument(name))},
    )


def _recipe(library: Library, name: str) -> Card:
    """Only its first track is loaded, since it may name hundreds."""
    document, source, _ = read_recipe(library.source("recipes", name))
    if not (entries := track_entries(document.get("tracks", []), source)):
        raise InputError(f"{source}: 0 tracks. Name one, under tracks.")
    first = Path(entries[0].source)
    file = track_files(first)[0] if first.is_absolute() and first.is_dir() else entries[0].source
    track = shared_track(file, **entries[0].options())
    return Card(
        caption=_among(track.name, len(entries)),
        picture=Thumbnail(walls=walls_of(track)),
        facts={"Track": _among(track.name, len(entries))},
        downloads={"TOML": export_url("recipe.toml", name)} | own_file(library, name, "TOML"),
        commands={"Train with it": _line("train", as_argument(name))},
    )


def _log(library: Library, name: str) -> Card:
    path = library.path(name)
    size = f"{math.ceil(path.stat().st_size / 2**10):,} kB"
    notes = own_file(library, library.name_of(notes_path(path)), "Notes")
    card = Card(
        caption=size,
        facts={"Size": size},
        downloads=own_file(library, name, "Log") | notes,
        commands={"Learn from it": _line("imitate", as_argument(name))},
    )
    if path.stat().st_size <= _LARGEST_LOG_BYTES:
        log = read_log(path)
        card.caption = _count(len(log.values), "row")
        card.facts |= {"Rows": f"{len(log.values):,}", "Columns": str(len(log.names))}
        card.facts |= {"Driven by": log.notes.driven_by} if log.notes else {}
        controls = enumerate(map(control_named, log.names))
        steering = [at for at, each in controls if each and each.means == "steering"]
        card.picture = Thumbnail(curve=curve_of(log.values[:, steering[:1]].ravel()))
    return card


def _among(first: str, count: int) -> str:
    return first if count == 1 else f"{first} and {count - 1} more"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _line(command: str, *words: str) -> str:
    return command_line("lapcraft", command, *words)


_DESCRIBERS: dict[Kind, Callable[[Library, str], Card]] = {
    "runs": _run,
    "drivers": _driver,
    "tracks": _track,
    "recipes": _recipe,
    "logs": _log,
}
