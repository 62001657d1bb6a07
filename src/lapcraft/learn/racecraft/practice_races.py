"""What tactics are tuned on: short, crowded races from anywhere on generated circuits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapcraft.learn.racecraft.bad_drivers import BadDrivers
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.learn.runs.load import load_driver, with_car
from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.racecraft.tactic_values import TUNED_KEYS
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.geometry import cross_sections
from lapcraft.model.tracks.track import Floats
from lapcraft.model.tracks.transform import rescale
from lapcraft.sim.batches import CarBatch, line_up
from lapcraft.sim.car_view import CarView
from lapcraft.sim.engine.starts import Starts, make_entries
from lapcraft.sim.race import Race

CANDIDATE, CHAMPION, BAD = "candidate", "champion", "bad"
"""The aces of a roster. Any other name is that of a built-in driver."""


class RaceFormat(NamedTuple):
    roster: tuple[str, ...]
    """From the front."""
    spacing_lengths: float
    beats: float
    pace_step: float
    """Each ace is this much quicker than the one in front."""
    races: int


LADDER = RaceFormat((CANDIDATE,) * 8, 2.5, 200, 0.03, 2)
PACK = RaceFormat((CANDIDATE,) * 16, 1.6, 60, 0.0, 1)
HAZARDS = RaceFormat((BAD, CANDIDATE, CANDIDATE), 14, 80, 0.02, 10)
CHAMPIONS = RaceFormat((CHAMPION, CANDIDATE) * 4, 2.5, 90, 0.02, 1)
WAYPOINTS = RaceFormat(("cautious", "steady", "aggressive", CANDIDATE, CANDIDATE), 5, 70, 0.05, 1)
RAYS = RaceFormat(("generalist", CHAMPION, CANDIDATE, CANDIDATE), 4, 70, 0.02, 1)

CARS = (("gt", 1.0), ("gt", 0.9), ("f1tenth", 0.19), ("gt", 1.1), ("arcade", 0.9))
"""Each with the scale of its circuits."""
_FIRST_TRACK_SEED = 60_000
_NEAR_LENGTHS = 3.0
"""A gain counts only while the rival is within about this distance."""
_SCRIPT_BEATS = 0.5


class PracticeResults(NamedTuple):
    """Each is (candidates,), and a mean over a candidate's cars."""

    pace: Floats
    """The share of its planned distance that it covered."""
    gains: Floats
    """On slower or other drivers nearby. A whole pass is 1."""
    contacts: Floats
    weaving: Floats
    """The steering's travel for each beat."""


class PracticeTrack:
    """One car on one circuit, which it has rehearsed."""

    def __init__(self, number: int) -> None:
        self.car_name, scale = CARS[number % len(CARS)]
        track = generate_track(_FIRST_TRACK_SEED + number, length_m=3000 + 500 * (number % 4))
        self.track = rescale(track, scale, track.name)
        ace = with_car(load_driver("ace"), "ace", self.car_name, self.track)
        car = ace.car.model_copy(update={"position_noise_m": 0.005 * ace.car.width_m})
        self.ace = endless_entrant(ace.model_copy(update={"car": car}), solid=True)
        self._batches = {each: self._line_up(each) for each in self.formats}

    @property
    def formats(self) -> tuple[RaceFormat, ...]:
        others = (WAYPOINTS, RAYS) if self.car_name == "gt" else ()
        return LADDER, PACK, HAZARDS, CHAMPIONS, *others

    def _line_up(self, format_: RaceFormat) -> list[CarBatch]:
        drivers = [
            self.ace
            if name in (CANDIDATE, CHAMPION, BAD)
            else endless_entrant(load_driver(name), solid=True)
            for name in format_.roster
        ]
        return line_up(drivers, self.track, (0,), on_grid=False)

    def _starts(self, format_: RaceFormat, random: np.random.Generator) -> Starts:
        """In two files, from rest."""
        size, car, route = len(format_.roster), self.ace.car, self.track.route
        behind_m = np.arange(size) * format_.spacing_lengths * car.length_m
        at_m = (random.random((format_.races, 1)) * route.length_m - behind_m).ravel()
        middles, ahead, half_m = cross_sections(route, at_m % route.length_m)
        aside_m = 0.4 * half_m * (-1.0) ** np.arange(len(at_m))
        points = middles + ahead[:, ::-1] * (-1, 1) * aside_m[:, None]
        poses = np.column_stack([points, np.arctan2(ahead[:, 1], ahead[:, 0])])
        return Starts(poses, np.zeros(len(at_m)), at_m % route.length_m)

    def race(
        self, format_: RaceFormat, candidates: Floats, champions: Floats, key: Sequence[int]
    ) -> PracticeResults:
        """Each row of `candidates` and of `champions` has the values of `TUNED_KEYS`."""
        random, roster = np.random.default_rng(key), np.array(format_.roster)
        count, size, starts = len(candidates), len(roster), self._starts(format_, random)
        shape = format_.races, size
        paces = 1 - format_.pace_step * np.arange(size)[::-1] + np.zeros(shape)
        paces *= np.where(random.random((format_.races, 1)) < 0.8, 1, 0.85)
        batches = []
        for batch in self._batches[format_]:
            entries = make_entries(batch.group.course, starts, tuple(key)).reshape(shape)
            entries = np.tile(entries[:, batch.members].ravel(), count)
            batches.append(batch._replace(entries=entries, drivers=()))
        [at] = [
            at for at, each in enumerate(batches) if each.group.parameters.driver.driver.TACTICS
        ]
        aces, rows = batches[at].members, batches[at].group.parameters.rows
        values = np.tile(batches[at].values[0], (count, format_.races, len(aces), 1))
        past = champions[random.integers(len(champions), size=(format_.races, len(aces)))]
        own = np.where((roster[aces] == CANDIDATE)[:, None], candidates[:, None, None], past)
        values[..., [rows[f"driver.{name}"].start for name in TUNED_KEYS]] = own
        values[..., rows["pace"].start] = paces[:, aces]
        aggression = np.where(random.random(shape) < 0.6, 0.5, random.random(shape))
        values[..., rows["aggression"].start] = aggression[:, aces]
        batches[at] = batches[at]._replace(values=values.reshape(-1, values.shape[-1]))

        race = Race(batches, solid=True, clear_queues=False).start()
        bad = np.flatnonzero(np.tile(roster[aces] == BAD, count * format_.races))
        script = (
            BadDrivers(CarView(race.fleets[at], bad), rows, count, random) if len(bad) else None
        )
        beat_s = self.ace.car.response.beat_s
        span = _SCRIPT_BEATS if script else format_.beats
        for beats in np.arange(0, format_.beats, span):
            if script:
                script.act(beats)
            race.step(round(span * beat_s / race.step_s))
        return self._results(race, format_, paces, race.fleets[at].group.setup.driver_table)

    def _results(
        self, race: Race, format_: RaceFormat, paces: Floats, table: Floats
    ) -> PracticeResults:
        roster, car = np.array(format_.roster), self.ace.car
        progress_m, contacts, steered = (
            race.field(name).reshape(-1, *paces.shape)
            for name in ("progress_m", "contacts", "steered")
        )
        planned_m = paces * race.steps * race.step_s * self.track.length_m / table[plan_table.LAP_S]
        began = -np.arange(len(roster)) * format_.spacing_lengths
        ended = began + progress_m / car.length_m
        leads = np.tanh((ended[..., :, None] - ended[..., None, :]) / _NEAR_LENGTHS)
        leads -= np.tanh((began[:, None] - began) / _NEAR_LENGTHS)
        beatable = (paces[..., :, None] > paces[..., None, :]) | (roster != CANDIDATE)
        gains = 0.5 * (leads * beatable).sum(axis=-1)
        figures = progress_m / planned_m, gains, contacts, steered / format_.beats
        return PracticeResults(
            *(each[..., roster == CANDIDATE].mean(axis=(1, 2)) for each in figures)
        )
