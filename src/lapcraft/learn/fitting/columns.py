"""Which of a log's columns hold the time, the pose and the controls."""

import re
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.tables import Heading
from lapcraft.learn.logs.file import read_file
from lapcraft.learn.logs.log import unnamed
from lapcraft.learn.logs.read import RARE_GAPS
from lapcraft.learn.logs.vocabulary import control_named, words_of
from lapcraft.model.tracks.track import Floats

MAX_ROWS = 500_000

_OWNER = "(?:car|player|vehicle|ego|body|world|global|transform|rb|rigidbody)*"
_PLACE = "(?:pos|position|loc|location|coord|origin|translation|p)"
_TURN = "(?:rot|rotation|euler|eulerangles?|angles?|orientation)(?:deg|degrees)?"
_KEY = "(?:key|input|ui|pressed|steer|turn)*"
_NAMES = {
    "time": "(?:game|sim|physics|fixed|elapsed|unix|session|total|current)?"
    "(?:time|timestamp|stamp|t|ts|elapsed|clock|ticks(?=[mu]sec)|zeit|(?=ms|sec|milli))"
    "(?:ms|[mu]?secs?|us|seconds|millis|milliseconds)?",
    "dt": "dt|delta|deltat|(?:fixed)?deltatime|frametime",
    "frame": "(?:physics)?(?:frames?|ticks?|steps?)(?:no|number|count|index|id)?",
    **{
        axis: f"{_PLACE}?{axis}|{axis}{_PLACE}|{_PLACE}{number}"
        for number, axis in enumerate("xyz")
    },
    "heading": f"(?:heading|yaw|theta|psi|phi|bearing|facing|dir|direction|hdg)(?:angle)?"
    f"(?:radians)?|{_TURN}(?:[xyz012]|yaw|radians)?|[xyz]{_TURN}|r[xyz]",
    **{f"q{axis}": f"(?:q|quat|quaternion|{_TURN}){axis}" for axis in "xyzw"},
    **{f"forward_{axis}": f"(?:f|fwd|forward|dir|direction|heading){axis}" for axis in "xyz"},
    "left": f"{_KEY}left{_KEY}",
    "right": f"{_KEY}right{_KEY}",
    "up": f"{_KEY}(?:up|forwards?){_KEY}",
    "down": f"{_KEY}(?:down|back|backwards?|reverse){_KEY}",
    "hit": "(?:is|on|in)*(?:wall)?(?:hits?|contacts?|collisions?|collided|colliding|crashed|wall)",
    "car": "car|(?:car|vehicle|player|agent)(?:id|no|number|index)",
}
CONTROLS = ("steering", "pedal", "throttle", "brake")
ROLES = ("time", "dt", "frame", "x", "y", "z", "heading", *CONTROLS, "left", "right", "hit", "car")
"""Those that `--columns` can name."""


class PoseColumns:
    """A log's columns, found by their roles. `notes` gathers what was guessed or skipped."""

    def __init__(self, path: Path, chosen: str | None) -> None:
        file = read_file(path, np.float64)
        self.path, self.notes = path, list(file.warnings)
        self.names = [name or unnamed(column) for column, name in enumerate(file.names)]
        self.values: Floats = np.asarray(file.values[:MAX_ROWS], float)
        if len(file.values) > MAX_ROWS:
            self.notes.append(f"Only the first {MAX_ROWS:,} rows were used.")
        self._gaps = file.gaps
        self.chosen = self._parse(chosen) if chosen else {}
        self.used: dict[str, str] = {}
        """The name of the column that was read for each role."""

    def _parse(self, text: str) -> dict[str, int]:
        chosen, folded = {}, [name.casefold() for name in self.names]
        for part in filter(str.strip, text.split(",")):
            role, sign, name = (each.strip().casefold() for each in part.partition("="))
            if not sign or role not in ROLES:
                raise InputError(
                    f'--columns: got "{part}"; expected ROLE=COLUMN, such as heading=rot or x=2. '
                    f"The roles are {', '.join(ROLES)}."
                )
            if name in folded:
                chosen[role] = folded.index(name)
            elif re.fullmatch(r"[1-9]\d{0,5}", name) and int(name) <= len(folded):
                chosen[role] = int(name) - 1
            else:
                raise InputError(
                    f'{self.path}: has no column "{name}". {suggest(name, self.names)}'
                )
        return chosen

    def candidates(self, role: str) -> list[int]:
        if role in self.chosen:
            return [self.chosen[role]]
        free = {at: name for at, name in enumerate(self.names) if at not in self.chosen.values()}
        if role not in CONTROLS:
            pattern = re.compile(f"{_OWNER}(?:{_NAMES[role]})")
            return [at for at, name in free.items() if pattern.fullmatch("".join(words_of(name)))]
        named = {at: control_named(name) for at, name in free.items()}
        hints = {at: each.hint for at, each in named.items() if each and each.means == role}
        return [at for at, hint in hints.items() if hint and hint == max(hints.values())]

    def has(self, role: str) -> bool:
        return bool(self.candidates(role))

    def read(self, role: str) -> Floats:
        """The one column for a role. It may have a few NaNs."""
        found = self.candidates(role)
        if not found:
            raise self.lacks(role)
        if len(found) > 1:
            one, other = (self.names[at] for at in found[:2])
            raise InputError(
                f'{self.path}: both "{one}" and "{other}" could be the {role}. '
                f'Choose with --columns "{role}={one}".'
            )
        self.used[role] = self.names[found[0]]
        return self.column(found[0])

    def column(self, at: int) -> Floats:
        values = self.values[:, at]
        if np.isnan(values).mean() > RARE_GAPS:
            fix = "Fill that column with numbers, or choose another with --columns."
            raise InputError(f"{self._gaps[at]}\n{fix}")
        if at in self._gaps and (note := f"{self._gaps[at]} Such rows were skipped."):
            self.notes += [note] * (note not in self.notes)
        return np.where(np.abs(values) < 1e20, values, np.nan)

    def unit(self, role: str) -> str | None:
        return Heading.parse(self.used[role]).unit

    def lacks(self, role: str) -> InputError:
        shown = ", ".join(self.names[:12]) + ", …" * (len(self.names) > 12)
        return InputError(
            f"{self.path}: found no {role} among its columns ({shown}).\nA log needs time, x, y, "
            f'heading, steering and pedal. Name a column with --columns "{role}=NAME", or by its '
            "number from 1."
        )
