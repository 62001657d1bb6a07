"""One trial, as a few plain values that can be sent to another machine, and its result."""

from typing import Literal, NamedTuple

from lapcraft.learn.evolution.drills import Drill
from lapcraft.learn.evolution.note_credit import NoteCredit
from lapcraft.learn.evolution.variety import TrackKey
from lapcraft.sim.engine.group import Outcome


class Trial(NamedTuple):
    """What some genomes do on one track. Its starts, cars and noise follow from the run's seed."""

    kind: Literal["score", "afresh", "race", "race in traffic", "probe", "audit"]
    track: TrackKey
    number: int
    """Its place among the trials that are held together."""
    generation: int = 0
    time_limit_s: float = 0.0
    round: int = 0
    """Of probes."""
    pace: float = 1.0
    """Of its slowest cars."""
    noise_share: float = 0.0
    """Of the probes' noise, in a generation's runs."""
    drill: Drill | None = None
    """What a generation's first run starts from, if not a fresh start."""


class TrialResult(NamedTuple):
    outcome: Outcome
    """Genome by genome, and the same for each whatever others it was driven with."""
    car_steps: int
    """Opponents' too."""
    credit: NoteCredit | None = None
    """From a rehearsal."""
