"""What may stand at the end of a recorded table and pass for a row."""

import re

from lapcraft.io.tables.cells import split_line
from lapcraft.io.tables.layout import Layout

_EARLIER_ROWS = 50
_SUMMARY = re.compile(
    r"\W*(?:(?:grand )?totals?|sum(?:me)?|average|avg|mean|median|min|max|count|gesamt)\b", re.I
)


def without_ending(text: str, layout: Layout, ends_plainly: bool) -> tuple[str, list[str]]:
    """The text without totals or a last row that is cut off, and a warning for each.

    `ends_plainly` says whether the last column is plain numbers.
    """
    warnings = []

    def cut(end: int | None, why: str) -> str:
        if end is not None:
            line = text.count("\n", 0, end) + 1
            warnings.append(f"{layout.path}, line {line}: {why}, so it was skipped.")
        return text[:end]

    text = cut(_summary_at(text, layout), "sums up the rows")
    return cut(_cut_off_at(text, layout, ends_plainly), "the last row is cut off"), warnings


def _summary_at(text: str, layout: Layout) -> int | None:
    """Where the totals or averages that a spreadsheet's user added begin."""
    found = None
    while True:
        start, end = _last_line(text, len(text) if found is None else found)
        line = text[start:end]
        if not (_SUMMARY.match(line) and layout.separator in line and re.search(r"\d", line)):
            return found
        found = start


def _last_line(text: str, end: int) -> tuple[int, int]:
    while end and text[end - 1].isspace():
        end -= 1
    return text.rfind("\n", 0, end) + 1, end


def _cut_off_at(text: str, layout: Layout, ends_plainly: bool) -> int | None:
    """Where the last line begins, if whatever wrote the log was stopped before its end."""
    start, end = _last_line(text, len(text))
    last = text[start:end]
    if not re.match(r"""[\s"'(\[,;|+.-]*\d""", last):
        return None
    if last.count("[") > last.count("]") or (last.count('"') % 2 and text.count('"') % 2):
        return start
    cells = split_line(layout.quoted(last), layout.separator)
    if last.count('"') % 2 or last.count("]") > last.count("["):
        return None  # It ends a list that runs over several lines.
    if len(cells) < layout.filled and not text[end:].count(layout.separator):
        return start
    if end < len(text) or not ends_plainly or len(cells) != layout.columns:
        return None
    # With no line end, a number shorter than any above it has probably lost its last digits.
    above = text[max(0, start - _EARLIER_ROWS * len(last)) : start].split("\n")[1:-1]
    lengths = [len(line.rpartition(layout.separator)[2].strip(' "-')) for line in above if line]
    return start if len(lengths) >= 10 and len(cells[-1].lstrip("-")) < min(lengths) else None
