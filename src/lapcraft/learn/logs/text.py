"""A log's text, and the blocks of whole rows in which it is read."""

import re
from collections.abc import Iterator
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_inside, read_text
from lapcraft.io.tables.cells import HEADER_WITHIN_LINES, INVISIBLE, is_wrapped, unwrapped

MAX_BYTES = 2**30
_HEAD_CHARACTERS = 200_000
_LINES_IN_A_CELL = 400
_SAVE_AS_CSV = "Save it as CSV, and give that file."
_OTHER_FILES = {
    b"PK\x03\x04": f"a spreadsheet (.xlsx, .ods) or a zip archive. {_SAVE_AS_CSV}",
    b"\xd0\xcf\x11\xe0": f"an Excel workbook. {_SAVE_AS_CSV}",
    b"\x1f\x8b": "compressed. Unpack it first.",
    b"PAR1": f"a Parquet file. {_SAVE_AS_CSV}",
    b"\x93NUMPY": f"a NumPy array. {_SAVE_AS_CSV}",
}
_MARKUP = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*<[?!a-zA-Z]')


def log_text(path: Path) -> str:
    _check_kind(path)
    text = read_text(path, MAX_BYTES)
    if _MARKUP.match(text):
        raise InputError(f"{path}: holds JSON, XML or HTML; expected a table. {_SAVE_AS_CSV}")
    if not text.isascii() or "\x1a" in text:
        text = INVISIBLE.sub("", text)
    if is_wrapped(text[:_HEAD_CHARACTERS].split("\n", HEADER_WITHIN_LINES)):
        text = "\n".join(unwrapped(text.split("\n")))
    return text


def _check_kind(path: Path) -> None:
    check_inside(path)
    try:
        if not path.is_file():
            return
        size = path.stat().st_size
        with path.open("rb") as file:
            start = file.read(8)
    except OSError:
        return  # read_text says why
    for signature, what in _OTHER_FILES.items():
        if start.startswith(signature):
            raise InputError(f"{path}: not a text file, but {what}")
    if size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GB. Split it.")


def blocks(text: str, size: int, start: int = 0) -> Iterator[str]:
    """Pieces of about `size` characters that end with a line, and outside quotes."""
    while start < len(text):
        end = _line_end(text, start + size)
        inside, further = '"' in (block := text[start:end]) and block.count('"') % 2, end
        for _ in range(_LINES_IN_A_CELL if inside else 0):
            before, further = further, _line_end(text, further)
            if text.count('"', before, further) % 2:
                block = text[start:further]
                break
        yield block
        start += len(block)


def _line_end(text: str, place: int) -> int:
    return text.find("\n", place) + 1 or len(text)
