"""The columns that a user names in `--inputs` or `--targets`."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import groupby

from lapcraft.io.errors import InputError, suggest
from lapcraft.learn.logs.log import Log

Wanted = str | Sequence[str | int]

_POSITIONS = re.compile(r"(\d{1,9})(?:\s*(?:-|–|:|\.\.)\s*(\d{1,9})?)?", re.ASCII)
_NUMBERED = re.compile(r"(.*?)(\d{1,9})", re.ASCII)


def items(wanted: Wanted, flag: str) -> list[str]:
    parts = wanted.split(",") if isinstance(wanted, str) else map(str, wanted)
    found = [part.strip() for part in parts if part.strip()]
    if not found:
        raise InputError(f"{flag} names no column. Give names or positions, with commas between.")
    return found


def select(log: Log, item: str, flag: str, aliases: Mapping[str, int] | None = None) -> list[int]:
    """The columns meant by a name, a position, a range, a list's name, or a pattern with `*`."""
    if item in log.names:
        return [log.names.index(item)]
    if span := _POSITIONS.fullmatch(item):
        first = int(span[1])
        last = int(span[2]) if span[2] else first if item.isdigit() else len(log.names)
        if not 1 <= first <= last <= len(log.names):
            raise InputError(
                f'{flag}: "{item}" is not among the columns of {log.title}. Positions count from 1 '
                f"to {len(log.names)}, and a range runs upwards."
            )
        return list(range(first - 1, last))
    folded, names = item.casefold(), [name.casefold() for name in log.names]
    pattern, member = folded.replace("[", "[[]"), re.compile(rf"{re.escape(folded)}_\d+")
    found = [column for column, name in enumerate(names) if fnmatchcase(name, pattern)]
    found = found or [column for column, name in enumerate(names) if member.fullmatch(name)]
    if found:
        return found
    if aliases and folded in aliases:
        return [aliases[folded]]
    remedy = (
        suggest(item, log.names)
        if log.has_header
        else f"It has no header, so give positions from 1 to {len(log.names)}, such as 3,7-12."
    )
    raise InputError(f'{flag}: {log.title} has no column "{item}". {remedy}')


def listed(names: Sequence[str]) -> str:
    """Names for a sentence, with a numbered run cut to its ends: `ray_0 … ray_18, speed`."""

    def run(entry: tuple[int, str]) -> tuple[str, int]:
        numbered = _NUMBERED.fullmatch(entry[1].removesuffix("_m"))
        return (numbered[1], int(numbered[2]) - entry[0]) if numbered else (entry[1], -1)

    runs = ([name for _, name in group] for _, group in groupby(enumerate(names), run))
    return ", ".join(f"{r[0]} … {r[-1]}" if len(r) > 3 else ", ".join(r) for r in runs)
