"""Turning the bytes of a user's file into text."""

import math
import re
from pathlib import Path

from lapcraft.io.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
"""Our files are mostly numbers, with too few words to tell one code page from another."""
_NOT_WESTERN = re.compile(
    rb"[\x80-\x9f\xa1-\xff](?:[\x80-\x9f\xa1-\xff]{2}|(?<=[\xc2-\xc5\xce-\xd1])[\x80-\xbf]|(?<=\x83))"
)
"""Windows-1252 decodes nearly any bytes, but a Western word has neither three accented letters or
signs in a row, as other scripts do, nor the two bytes of a letter in UTF-8, nor the byte with which
Shift-JIS begins its katakana."""


def decode(data: bytes, path: Path) -> str:
    """Unicode or Windows-1252, with `\\n` line ends. Any other encoding is refused."""
    from charset_normalizer import from_bytes

    # With a sample of one character, the first encoding that decodes every byte wins. Longer
    # samples of numbers and punctuation make it take some valid UTF-8 for Windows-1252.
    match = from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    text = "" if match is None else str(match)
    if "\0" in text or (match is None and b"\0" in data):
        raise InputError(f"{path}: not a text file. Save it as UTF-8 text.")
    if match is None or (match.encoding == "cp1252" and _NOT_WESTERN.search(data)):
        raise InputError(
            f"{path}, line {_first_bad_line(data)}: has bytes that are not UTF-8, so the file is "
            "damaged or in another encoding. Retype that line, or save the file as UTF-8."
        )
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _first_bad_line(data: bytes) -> int:
    valid = data.decode(errors="replace").partition("\ufffd")[0]
    return 1 + max(valid.count("\n"), valid.count("\r"))
