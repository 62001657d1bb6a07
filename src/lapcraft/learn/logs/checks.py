"""Faults in a log that a low error would hide."""

from collections.abc import Iterator, Sequence

import numpy as np

from lapcraft.learn.logs.selection import listed
from lapcraft.learn.logs.survey import Survey
from lapcraft.learn.logs.targets import Targets, control_in

FEW_ROWS = 2_000
LEAK_CORRELATION = 0.98
STRAIGHT = 0.02
"""Steering within this share of the log's largest is straight."""
MOSTLY_STRAIGHT = 0.75
ONE_SIDED = 0.85
_SHOWN = 5


def faults(survey: Survey, inputs: Sequence[int], targets: Targets) -> Iterator[str]:
    if len(survey.log.values) < FEW_ROWS:
        yield (
            f"{len(survey.log.values):,} rows are few: the driver will know little, and its error "
            "is a rough guess. Record several minutes of varied driving."
        )
    live = [column for column in inputs if not survey.is_dead(column)]
    yield from _duplicates(survey, live)
    yield from _leaks(survey, live, targets)
    if "steering" in targets:
        yield from _lopsided(survey, targets["steering"])


def dead_sensors(survey: Survey, columns: Sequence[int]) -> str:
    names = [survey.log.names[column] for column in columns]
    if len(columns) == 1:
        return f"Dead sensor: {names[0]} is {survey.looks(columns[0])}."
    return f"Dead sensors: {listed(names)} never change."


def _duplicates(survey: Survey, columns: Sequence[int]) -> Iterator[str]:
    names, values = survey.log.names, survey.log.values
    firsts: dict[bytes, int] = {}
    pairs = []
    for column in columns:
        first = firsts.setdefault(survey.sample[:, column].tobytes(), column)
        if first != column and np.array_equal(values[:, first], values[:, column]):
            pairs.append(f"{names[column]} equals {names[first]}")
    if pairs:
        more = f" and {len(pairs) - _SHOWN} more" * (len(pairs) > _SHOWN)
        yield (
            f"Duplicated sensors: {', '.join(pairs[:_SHOWN])}{more}, in every row. "
            "Check what writes the log."
        )


def _leaks(survey: Survey, inputs: Sequence[int], targets: Targets) -> Iterator[str]:
    log = survey.log
    sensors = {column.name for column in log.notes.columns.inputs} if log.notes else set()
    centred = survey.sample - survey.sample.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    for column in inputs:
        name = log.names[column]
        likeness, target = max((abs(unit[:, column] @ unit[:, t]), t) for t in targets.values())
        if likeness >= LEAK_CORRELATION:
            cause = f"follows {log.names[target]} (correlation {likeness:.3f})"
        elif name not in sensors and (control := control_in(survey, column)):
            cause = f"is named after the {control.means}"
        else:
            continue
        yield (
            f"{name} {cause}, so it may leak the label: a model that copies it scores well and "
            "cannot drive. Unless it is a cause of what the driver did, leave it out of --inputs."
        )


def _lopsided(survey: Survey, column: int) -> Iterator[str]:
    name, steering = survey.log.names[column], survey.sample[:, column]
    turns = steering[np.abs(steering) > STRAIGHT * survey.size[column]]
    straight = 1 - len(turns) / len(steering)
    if straight >= MOSTLY_STRAIGHT:
        yield (
            f"{name} is straight in {straight:.0%} of the rows, so a constant scores well. "
            "Compare each error with the constant's, and record more bends."
        )
    positive = (turns > 0).mean() if len(turns) else 0.5
    if not survey.log.notes and not survey.low[column] < 0 < survey.high[column]:
        yield (
            f"One-sided steering: {name} runs from {survey.low[column]:g} to "
            f"{survey.high[column]:g}. Unless straight ahead lies between those, the car only "
            "turned one way: record laps the other way round too."
        )
    elif max(positive, 1 - positive) >= ONE_SIDED:
        yield (
            f"One-sided steering: {name} is {'positive' if positive > 0.5 else 'negative'} in "
            f"{max(positive, 1 - positive):.0%} of the rows that turn. "
            "Record laps the other way round too, or mirror the log."
        )
