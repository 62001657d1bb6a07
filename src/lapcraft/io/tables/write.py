"""Writing a table that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from lapcraft.io.files import write_text

_FORMULA = re.compile(r"""(^|;)(?=[ "]*[=+@-])""")


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_field, row) for row in rows)
    write_text(path, text.getvalue())


def _field(value: object) -> object:
    """Text that a spreadsheet would take for a formula is marked as text.

    So is whatever follows a semicolon, at which some spreadsheets split a line.
    """
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = "".join(each if each.isprintable() else " " for each in value)
    return _FORMULA.sub(r"\1'", text)
