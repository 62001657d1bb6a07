"""From the player's log to three drivers, just as `lapcraft imitate` makes them."""

from importlib.util import find_spec

from lapcraft.apps.studio.drive.topics import TaughtModel, TeachingResult
from lapcraft.apps.studio.file_routes import report_url
from lapcraft.apps.studio.library import Library
from lapcraft.io.extras import install_line
from lapcraft.io.shell import command_line
from lapcraft.learn.imitation.imitate import imitate

_MODEST = 0.75
"""Pupils only steer, and cannot slow for a bend, so they hold this share of the mean speed."""
_LIBRARIES = "lightgbm", "sklearn"
_TRIAL_LAPS = 2
_LEAD_ROWS = 6
"""Half the time that a key takes to turn the wheel, which a pupil turns at once."""


def needed_install() -> str | None:
    """The command to run first, if any: better known before a class has driven its laps."""
    return None if all(map(find_spec, _LIBRARIES)) else install_line("imitate")


def teach(library: Library, log: str, mean_speed_mps: float, seconds: float) -> TeachingResult:
    """The log is mirrored, since a few laps one way round hold few turns the other way."""
    speed_mps, out = float(f"{_MODEST * mean_speed_mps:.3g}"), library.new_path("drivers", "taught")
    taught = imitate(
        library.path(log),
        held_speed_mps=speed_mps,
        mirror=True,
        lead_rows=_LEAD_ROWS,
        laps=_TRIAL_LAPS,
        out=out,
    )
    library.refresh()
    pupils = [
        TaughtModel(
            model=each.model,
            driver=library.name_of(each.driver_path),
            error=each.error,
            best_lap_s=min(each.race.laps_s, default=None),
            contacts=each.race.contacts,
        )
        for each in taught.models
        if each.driver_path and each.race
    ]
    words = ["lapcraft", "imitate", log, "--mirror", "--lead-rows", _LEAD_ROWS]
    words += ["--held-speed-mps", speed_mps, "--laps", _TRIAL_LAPS]
    return TeachingResult(
        seconds=int(seconds),
        pupils=pupils,
        report=report_url(library.name_of(out)),
        command=command_line(*words),
    )
