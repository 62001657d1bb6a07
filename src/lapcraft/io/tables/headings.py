"""Column names, split into words and a unit."""

import re
from typing import NamedTuple, Self

METRES_PER = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("mm", "millimetres", "millimeters"), 0.001),
    **dict.fromkeys(("cm", "centimetres", "centimeters"), 0.01),
    **dict.fromkeys(("km", "kilometres", "kilometers"), 1000.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("in", "inch", "inches"), 0.0254),
    **dict.fromkeys(("yd", "yards"), 0.9144),
}
UNITS = frozenset([*METRES_PER, "px", "pixels", "deg", "degrees", "rad", "s", "ms", "mps", "kph"])

_BRACKETED = re.compile(r"[(\[]([^)\]]*)[)\]]")
_PIPED = re.compile(r'^"?([^"|]+)"?\|"([^"|]*)"\|.*')
"""RaceCapture's `"Latitude"|"Degrees"|-180|180|10`."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")


class Name(NamedTuple):
    """The headings that mean one thing. Both fields are lower-case words with spaces between."""

    words: str
    """A heading needs one of these."""
    fillers: str = ""
    """It may have any of these around it, and nothing else."""


class Heading(NamedTuple):
    text: str
    """As the file has it."""
    words: tuple[str, ...]
    """In lower case and without the unit: `posX (mm)` and `POS_X_MM` are both ("pos", "x")."""
    unit: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        name = _PIPED.sub(r"\1 (\2)", text)
        bracketed = _BRACKETED.search(name)
        words = [word.lower() for word in _WORD.findall(_BRACKETED.sub(" ", name))]
        unit = bracketed[1].strip().lower().removeprefix("in ") if bracketed else None
        if len(words) > 1 and words[-1] in UNITS and unit in (None, words[-1]):
            unit = words.pop()
            if len(words) > 1 and words[-1] == "in":
                words.pop()
        return cls(text, tuple(words), unit or None)

    def means(self, name: Name) -> bool:
        core, fillers = name.words.split(), name.fillers.split()
        rest = [word for word in self.words if word in core or word not in fillers]
        return bool(rest) and all(word in core for word in rest)
