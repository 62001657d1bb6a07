"""What a mirror does to a foreign log's inputs, as far as their names tell."""

import re
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.roles import Roles
from lapcraft.learn.logs.selection import listed
from lapcraft.learn.logs.survey import Survey
from lapcraft.learn.logs.vocabulary import control_named, words_of

Images = dict[int, tuple[int, float]]
"""For a column: the column whose value it takes in the mirror, and with what sign."""

_SHOWN_PAIRS = 6
_SIDEWAYS = re.compile(
    r"lateral|^lat(?:acc|vel|speed|g)|side(?:ways)?(?:vel|speed|slip)|sideways|slip|angle|bearing"
    r"|yaw(?:rate|vel|speed)|angular(?:velocity|speed)$|curvature|offset|crosstrack|^cte$"
    r"|(?:track|lane)pos|headingerr|fromcent|(?:right?|left)(?:vel|speed)"
)
_CENTRAL = re.compile(
    r"(?:car|current|forward|frwd|fwd|long[a-z]*)?(?:speed|velocity|vel)(?:kmh|mph|kph)?"
    r"|(?:engine)?rpm|(?:dist[a-z]*?|ray[a-z]*?|sensor|lidar|wall)?"
    r"(?:f|forward|fwr?d|frwd|front|ahead|straight|cent(?:er|re)|mid(?:dle)?|back?|behind|rear)"
    r"(?:dist[a-z]*|ray|sensor)?"
)
_SIDE = re.compile(r"left|right|(?<![a-z])[lr](?![a-z])|[lr](?=[\W_\d]*$)")
_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}
_NUMBERED = re.compile(r"(.*?)(-?\d+(?:\.\d+)?)(\D*)")


class MirroredColumns(NamedTuple):
    swaps: tuple[str, ...]
    """`4=7` swaps the inputs at those positions, counted from 1, and `-9` changes a sign."""
    summary: str
    """What changes, and what was assumed."""


def reflection_by_names(log: Log, roles: Roles) -> MirroredColumns:
    """For a log whose car is unknown. An InputError names the inputs that names do not explain."""
    images, assumed = _from_names(Survey(log), roles)
    unknown = [log.names[c] for c in roles.inputs if images.get(c, (-1,))[0] not in roles.inputs]
    if unknown:
        raise InputError(
            f"--mirror: the names in {log.title} do not tell which input is the mirror image of "
            f"{listed(unknown)}.\nSay what a mirror does to every input with --mirror-columns: A=B "
            "swaps two, a range such as 11-46 reverses a fan of rays, and -A changes a sign."
        )
    pairs = [(column, images[column][0]) for column in roles.inputs if images[column][0] > column]
    negated = [column for column in roles.inputs if images[column][1] < 0]
    changes = [f"{log.names[one]} with {log.names[other]}" for one, other in pairs]
    changes[_SHOWN_PAIRS:] = [f"and {len(pairs) - _SHOWN_PAIRS} more"] * (len(pairs) > _SHOWN_PAIRS)
    if not pairs and not negated:
        raise InputError(
            f"--mirror: no input of {log.title} tells left from right, so a mirror would only "
            "contradict the steering. Choose other --inputs, or leave out --mirror."
        )
    parts = [f"swaps {', '.join(changes)}"] * bool(pairs)
    parts += [f"negates {listed([log.names[column] for column in negated])}"] * bool(negated)
    return MirroredColumns(
        (*(f"{a + 1}={b + 1}" for a, b in pairs), *(f"-{column + 1}" for column in negated)),
        f"Mirror: {'; '.join(parts)}{assumed}",
    )


def _from_names(survey: Survey, roles: Roles) -> tuple[Images, str]:
    log = survey.log
    for column, output in zip(roles.targets, roles.columns.outputs, strict=True):
        if output.means == "steering" and not survey.low[column] < 0 < survey.high[column]:
            raise InputError(
                f"{log.title}: cannot be mirrored, since {output.name} runs from "
                f"{survey.low[column]:g} to {survey.high[column]:g} and straight ahead may not be "
                "0. Shift the column, or leave out --mirror."
            )
    folded = {name.casefold(): column for column, name in enumerate(log.names)}
    images: Images = {}
    for column in roles.inputs:
        name = log.names[column]
        joined, control = "".join(words_of(name)), control_named(name)
        other = _SIDE.sub(lambda side: _OTHER_SIDE[side[0]], name.casefold())
        sideways = _SIDEWAYS.search(joined) or (control and control.means == "steering")
        if folded.get(other, column) != column:
            if not sideways and not survey.is_signed(column):
                images[column] = (folded[other], 1.0)
        elif sideways and survey.is_signed(column):
            images[column] = (column, -1.0)
        elif _CENTRAL.fullmatch(joined) or (control and not sideways):
            images[column] = (column, 1.0)
    assumed = ""
    for fan in _fans(log) if log.has_header else ():
        columns = [fan[number] for number in sorted(fan)]
        if images.keys() & columns or not {*roles.inputs} & {*columns}:
            continue
        if min(fan) < 0:
            images |= {fan[angle]: (fan[-angle], 1.0) for angle in fan if -angle in fan}
        elif _sweeps_across(survey, columns):
            images |= {c: (other, 1.0) for c, other in zip(columns, columns[::-1], strict=True)}
            names = listed([log.names[column] for column in columns])
            assumed += f"; assumes that {names} sweep evenly from one side to the other"
    return images, assumed


def _fans(log: Log) -> list[dict[float, int]]:
    """Sets of columns whose names differ only in a number, which is a count or an angle."""
    fans: dict[tuple[str, str], dict[float, int]] = {}
    for column, name in enumerate(log.names):
        if numbered := _NUMBERED.fullmatch(name):
            stem = (numbered[1].removesuffix("+"), numbered[3])
            fans.setdefault(stem, {})[float(numbered[2])] = column
    return [
        # In ray-1, ray-2… the hyphen is no minus.
        fan if max(fan) > 0 else {-number: column for number, column in fan.items()}
        for fan in fans.values()
        if len(fan) >= 3
    ]


def _sweeps_across(survey: Survey, columns: list[int]) -> bool:
    """Such rays see furthest in the middle, and unlike a ring's their ends are not neighbours."""
    if any(c in survey.log.gaps or survey.is_signed(c) for c in columns):
        return False
    rays = survey.sample[:, columns]
    means = rays.mean(axis=0)
    off_centre = abs(means.argmax() - (len(columns) - 1) / 2)
    if off_centre > max(0.5, len(columns) / 8):
        return False
    with np.errstate(invalid="ignore", divide="ignore"):
        likeness = np.nan_to_num(np.atleast_2d(np.corrcoef(rays[:, [0, 1, -2, -1]].T)))
    return bool(likeness[0, 3] < max(0.5, min(likeness[0, 1], likeness[2, 3]) - 0.2))
