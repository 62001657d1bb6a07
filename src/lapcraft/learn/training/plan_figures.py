"""Figures of where a driver that follows a plan loses time to it."""

from collections.abc import Mapping

import numpy as np

from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.race import Race
from lapcraft.view.reports.figures import Curve, Figure, Plot, Plots, TimeLostMaps
from lapcraft.view.reports.time_lost import TimeLost


def time_lost(driver: Driver, track: Track) -> TimeLost:
    """By an `ace` alone on the track, over a flying lap if it drives one.

    It bounces off walls and recovers, so that a mistake shows as a loss in that one corner.
    """
    entrant = solid_entrant(driver, track, laps=1 + track.closed)
    return TimeLost.of(Race.of_drivers([entrant], track).run(record=True)[0])


def against_the_plan(drivers: Mapping[str, Driver], track: Track) -> list[Figure]:
    """`drivers` are by label, with the saved one last. They share one plan, if they have any."""
    if not all(isinstance(each.driver, Ace) for each in drivers.values()):
        return []
    laps = {label: time_lost(each, track) for label, each in drivers.items()}
    saved_first = list(laps.items())[::-1]
    saved = saved_first[0][1]
    corners = saved.corners()
    firsts, lasts = np.array([(corner.first, corner.last) for corner in corners]).T
    along = Plot(
        "Behind the plan since the line (s)",
        [Curve(label, lap.lost_s) for label, lap in saved_first],
        x=saved.along_m,
        x_name="Distance (m)",
        including=(0,),
    )
    by_corner = Plot(
        "Lost in each corner (s)",
        [Curve(label, lap.lost_s[lasts] - lap.lost_s[firsts]) for label, lap in saved_first],
        x_name="Corner",
        including=(0,),
    )
    plan = f"The plan takes {saved.planned_s[-1]:.2f} s{'' if saved.flying else ' from rest'}."
    extent = "A corner runs from its braking point to the next one's. Labels are in seconds."
    return [
        TimeLostMaps("Time lost to the plan", track, laps, note=extent),
        Plots("Along the lap", [along, by_corner], note=f"{plan} Below 0, the driver is quicker."),
    ]
