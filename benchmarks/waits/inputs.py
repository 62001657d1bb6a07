"""The two sizes of input. All are made from a seed, in the working folder, when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import lapcraft as lc
from lapcraft.model.tracks.writers import write_track
from tests.learn.fitting.games import tutorial_drive, written


class Size(NamedTuple):
    length_m: int
    cars: int
    """In a race."""
    times: int
    """The factor on every other amount: generations, seeds, rows, points and requests."""


SMALL, LARGE = Size(1000, 2, 1), Size(7000, 20, 10)


@dataclass
class Inputs:
    size: Size
    seed: int

    @cached_property
    def track(self) -> str:
        made = lc.load_track(f"random:{self.seed}", length_m=self.size.length_m)
        write_track(made, Path("circuit.csv"))
        return "circuit.csv"

    @cached_property
    def run(self) -> str:
        lc.train(track=self.track, generations=self.generations, threads=1, out="runs/rays")
        return "runs/rays"

    @cached_property
    def log(self) -> str:
        lc.record("teacher", "log.csv", minutes=self.minutes, seed=self.seed)
        return "log.csv"

    @cached_property
    def game_log(self) -> str:
        written(Path("drive.csv"), tutorial_drive(seconds=24 * self.size.times, seed=self.seed))
        return "drive.csv"

    @property
    def generations(self) -> int:
        return 10 * self.size.times

    @property
    def minutes(self) -> int:
        return self.size.times
