"""A small real study, which uses every part of the frame: does rain slow the built-in driver?"""

from dataclasses import replace
from functools import partial

import numpy as np

from lapcraft import load_driver, load_track
from lapcraft.model.drivers.driver import with_settings
from lapcraft.studies.driving import driven
from lapcraft.studies.findings import Calibration, Claim, Findings, ResultTable
from lapcraft.studies.samples import Sample, alike, exceeds
from lapcraft.view.reports.figures import Colours, Curve, Lines, Plot, Plots, ReplayFigure, Sensors

FRICTIONS = {"dry": 1.22, "wet": 0.5}


def driver(friction):
    settings = {"car.friction": friction, "car.rays.0.noise": 0.005}
    return with_settings(load_driver("generalist"), settings)


def drive(seed, friction, seconds):
    track = load_track("parkland")
    return driven(f"friction {friction}", driver(friction), track, time_limit_s=seconds, seed=seed)


def run(lab):
    seconds = lab.size(30.0, 5.0)
    drives = lab.run({n: partial(drive, friction=f, seconds=seconds) for n, f in FRICTIONS.items()})
    dry, wet = (Sample(name, [d.progress_m[-1] for d in drives[name]], "m") for name in FRICTIONS)
    laps = Sample("lap", [d.laps_s[0] if d.laps_s else None for d in drives["dry"]], "s")
    further, same = exceeds(dry, wet), alike(dry, wet, within=0.001)
    claims = [
        Claim("Rain slows it", "less far", further, further.holds, test=further.test, reason="?"),
        Claim(
            "=Rain <b>is</b> nothing", "+0", [same, laps], same.holds, test=same.test, reason="Wet."
        ),
    ]
    lenient = alike(dry, wet, within=0.99)
    helped = Claim("Rain is harmless", "+0", lenient, lenient.holds, test=lenient.test, reason="?")
    claims.append(
        replace(helped, calibrated=Calibration("a <i>wide</i> margin", "0.1%", claims[1]))
    )
    track, firsts = load_track("parkland"), [each[0] for each in drives.values()]
    speeds = [Curve.over(name, [d.speed_mps for d in each]) for name, each in drives.items()]
    plot = Plot("Speed (m/s)", speeds, x_name="Step", levels={"limit": 20}, moments={"bend": 100})
    hues = np.linspace(np.linspace(0, 359, 40), np.full(40, 240), 30)
    return Findings(
        "Rain",
        "Nobody's paper",
        claims,
        [
            ResultTable(
                "Distance",
                ["road", "driven", "friction"],
                [["dry", dry, 1.22], ["wet", wet, 0.5]],
                heat=True,
            )
        ],
        [
            Plots("Speeds", [plot]),
            Lines("Lines", [(track, each) for each in firsts], "slip"),
            ReplayFigure("Both", track, firsts),
            Sensors("Rays", {"gt": driver(1.0).car}),
            Colours("Paint", {"scripted": hues}),
        ],
    )
