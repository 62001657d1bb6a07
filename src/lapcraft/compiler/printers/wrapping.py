"""Breaks a long line of code where it binds least."""

import re

_PLACES = re.compile(r"[][()]|, | (?=(?:\?|:|if|else|\|\||or|&&|and|[<>]=?|[-+*/]) )")
_LOOSEST_FIRST = (", ", "? : if else", "|| or", "&& and", "< > <= >=", "+ -", "* /")
_SHORTEST = 20


def wrapped(line: str, width: int, indent: str, ending: str = "") -> list[str]:
    """Each line but the last has this `ending`. A tab is four columns, and text is left whole."""
    margin = line[: len(line) - len(line.lstrip())] + 2 * indent
    lines: list[str] = []
    while len(line.expandtabs(4)) > width and '"' not in line:
        place = _best_place(line, width - len(ending) - 3 * line.count("\t"))
        if place is None:
            break
        lines.append(line[:place].rstrip() + ending)
        line = margin + line[place:].lstrip()
    return [*lines, line]


def _best_place(line: str, room: int) -> int | None:
    """Of those in the fewest brackets and with the loosest operator, the last."""
    start, depth, places = len(line) - len(line.lstrip()), 0, []
    for found in _PLACES.finditer(line):
        mark = found.group()
        depth += (mark in "([") - (mark in ")]")
        if mark.endswith(" ") and start + _SHORTEST <= found.end() <= room + 1:
            word = mark.strip() or line[found.end() :].split()[0]
            rank = next(at for at, words in enumerate(_LOOSEST_FIRST) if word in words.split())
            places.append((depth, rank, -found.end()))
    return -min(places)[2] if places else None
