"""A table's text, and the blocks of whole rows in which it is read."""

import re
from collections.abc import Iterator
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import decode, read_bytes

_SAVE_AS_CSV = "Save it as CSV, and give that file."
_OTHER_FILES = {
    b"PK\x03\x04": f"a spreadsheet (.xlsx, .ods) or a zip archive. {_SAVE_AS_CSV}",
    b"\xd0\xcf\x11\xe0": f"an Excel workbook. {_SAVE_AS_CSV}",
    b"\x1f\x8b": "compressed. Unpack it first.",
    b"PAR1": f"a Parquet file. {_SAVE_AS_CSV}",
    b"\x93NUMPY": f"a NumPy array. {_SAVE_AS_CSV}",
}
_MARKUP = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*<[?!a-zA-Z]')
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\x1a]")
_QUOTED_LINE = re.compile(r'^"((?:[^"\n]|"")*)"[,;\t]*$', re.MULTILINE)
_HEAD_CHARACTERS = 200_000
_HEAD_LINES = 100
_LINES_IN_A_CELL = 400


def table_text(path: Path, limit: int) -> str:
    """Without invisible characters, or the quotes that a spreadsheet put round each whole line."""
    data = read_bytes(path, limit)
    for signature, what in _OTHER_FILES.items():
        if data.startswith(signature):
            raise InputError(f"{path}: not a text file, but {what}")
    text = decode(data, path)
    if _MARKUP.match(text):
        raise InputError(f"{path}: holds JSON, XML or HTML; expected a table. {_SAVE_AS_CSV}")
    if not text.isascii() or "\x1a" in text:
        text = _INVISIBLE.sub("", text)
    head = [line for line in text[:_HEAD_CHARACTERS].split("\n")[:_HEAD_LINES] if line]
    if 2 * sum(bool(_QUOTED_LINE.match(line)) for line in head) > len(head):
        text = _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)
    return text


def blocks(text: str, size: int, start: int = 0) -> Iterator[str]:
    """Pieces of about `size` characters that end with a line, and outside quotes."""
    while start < len(text):
        end = line_end(text, start + size)
        inside, further = '"' in (block := text[start:end]) and block.count('"') % 2, end
        for _ in range(_LINES_IN_A_CELL if inside else 0):
            before, further = further, line_end(text, further)
            if text.count('"', before, further) % 2:
                block = text[start:further]
                break
        yield block
        start += len(block)


def line_end(text: str, place: int) -> int:
    """Where the line after the one at `place` begins."""
    return text.find("\n", place) + 1 or len(text)
