"""What `imitate` gives back: each fitted model, with its errors and how it drove."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lapcraft.learn.imitation.road_test import RoadTest
from lapcraft.learn.imitation.rounds import CorrectiveRound
from lapcraft.model.drivers.driver import Driver


@dataclass(frozen=True)
class Model:
    model: str
    driver: Driver
    driver_path: Path | None
    rmse: dict[str, float]
    """On the rows held out, for each target, in the log's units."""
    baseline_rmse: dict[str, float]
    """The same for a constant: the mean of the rows that were learnt."""
    importances: dict[str, float]
    fit_s: float
    """Spent in the library's own fitting."""
    race: RoadTest | None
    """None if the log's car is unknown."""

    @property
    def error(self) -> float:
        """Over all the targets, each as a share of its full scale."""
        assert self.driver.columns
        return math.hypot(*(self.rmse[c.name] / c.scale for c in self.driver.columns.outputs))

    @property
    def standing(self) -> tuple[float, ...]:
        """Lower is better."""
        return (*(self.race.standing if self.race else ()), self.error)

    def to_document(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "driver_path": self.driver_path and str(self.driver_path),
            "rmse": self.rmse,
            "baseline_rmse": self.baseline_rmse,
            "importances": self.importances,
            "fit_s": self.fit_s,
            "race": self.race and asdict(self.race),
        }


@dataclass(frozen=True)
class Imitation:
    models: tuple[Model, ...]
    """The best first."""
    rows: int
    held_out_rows: int
    track: str | None
    """Where they were raced."""
    warnings: tuple[str, ...]
    folder: Path | None
    rounds: tuple[CorrectiveRound, ...] = ()
    """The corrective rounds, in order."""

    @property
    def driver(self) -> Driver:
        """The winner."""
        return self.models[0].driver

    def table(self) -> tuple[list[str], list[list[str]]]:
        """A header, and a row for each model and then for the constant."""
        best = self.models[0]
        header = ["model", *(f"error in {name}" for name in best.rmse)]
        header += ["laps", "best lap", "ended", "contacts", "weaving"] * bool(best.race)
        rows = [[m.model, *_figures(m.rmse), *_driving(m.race)] for m in self.models]
        constant = ["a constant", *_figures(best.baseline_rmse)]
        return header, [*rows, constant + [""] * (len(header) - len(constant))]

    @property
    def verdict(self) -> str:
        best = self.models[0]
        if not best.race:
            return (
                f"Ranked by error alone, the {best.model} model is best, which is no proof that it "
                "drives well.\nThe log does not say what car it is from, so these drivers cannot "
                "race or evolve here.\nThey can be served to your game, in the log's names and "
                "units, by lapcraft serve."
            )
        if best.race.ended == "finished":
            return f"Ranked by driving on {self.track}, the {best.model} model is best."
        remedy = "a lower --held-speed-mps" if best.driver.held_speed_mps else "steering alone"
        return (
            f"No model finished on {self.track}; the {best.model} model got furthest, "
            f"{best.race.distance_m:,.0f} m. Try {remedy}, --mirror, or "
            f"{'more ' * bool(self.rounds)}corrective --rounds."
        )


def _figures(errors: dict[str, float]) -> list[str]:
    return [f"{error:#.3g}" if error < 100 else f"{error:,.0f}" for error in errors.values()]


def _driving(race: RoadTest | None) -> list[str]:
    if not race:
        return []
    ended = race.ended.replace("_", " ")
    return [
        str(len(race.laps_s)),
        f"{min(race.laps_s):.2f} s" if race.laps_s else "–",
        ended if ended == "finished" else f"{ended} at {race.distance_m:,.0f} m",
        str(race.contacts),
        f"{race.weaving:.2f}",
    ]
