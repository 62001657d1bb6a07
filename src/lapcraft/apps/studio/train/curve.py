"""How a run is going: its latest figures, and its curve in a size that does not grow."""

from lapcraft.apps.studio.train.sliders import label_of
from lapcraft.apps.studio.train.topics import LearningCurve, Mark, Progress
from lapcraft.apps.studio.train.trainer import Snapshot
from lapcraft.learn.evolution.schedule import Change, Schedule
from lapcraft.learn.training.history import History

MOST_POINTS = 400
_MOST_MARKS = 50


def progress_of(history: History, at: Snapshot, showing: str) -> Progress:
    row = history.row(at.generation - 1)
    return Progress(
        generation=at.generation,
        population=len(at.scored.scores),
        best_score=row["best_score"],
        median_score=row["median_score"],
        best_lap_s=at.best_lap_s,
        closed=at.trials.tracks[0].closed,
        seconds=row["seconds"] or 0.0,
        car_steps=int(row["car_steps"] or 0),
        time_limit_s=at.scored.time_limit_s,
        showing=showing,
    )


def curve_of(history: History, count: int, schedule: Schedule, label: str) -> LearningCurve:
    """Of the first `count` generations: all of them, or every second, every fourth…"""
    changes = schedule.until(count).changes[-_MOST_MARKS:]
    stride = 2 ** ((count - 1) // MOST_POINTS).bit_length()
    turns = {at for each in changes for at in (each.generation - 2, each.generation - 1) if at >= 0}
    rows = [history.row(at) for at in sorted({*range(0, count, stride), *turns, count - 1})]
    keys = "generation", "best_score", "median_score", "best_lap_s"
    columns = {key: [_short(row[key]) for row in rows] for key in keys}
    marks = [Mark(generation=each.generation, label=_describe(each)) for each in changes]
    return LearningCurve.model_validate({"label": label, "marks": marks, **columns})


def _short(value: float | None) -> float | None:
    return value and round(value, 3)


def _describe(change: Change) -> str:
    named = {key: value for key, value in change.settings.items() if label_of(key) != key}
    words = [
        f"{label_of(key)} {value:g}" if isinstance(value, float) else f"{label_of(key)} {value}"
        for key, value in (named or change.settings).items()
    ]
    if change.obstacles is not None:
        words.append(f"{len(change.obstacles)} box{'es' * (len(change.obstacles) != 1)}")
    return ", ".join(words)
