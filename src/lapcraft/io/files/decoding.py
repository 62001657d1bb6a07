"""Turning the bytes of a user's file into text."""

import json
import logging
import re
from functools import lru_cache
from itertools import islice
from pathlib import Path

from lapcraft.io.errors import InputError

_CODE_PAGES = ("cp1252", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5")
_FOREIGN_WORD = re.compile(rb"[\x80-\xff](?:[@-~]?[\x80-\xff]){2,}[@-~]?")
"""Three or more bytes outside ASCII, close together. Western words seldom have so many."""
_ENOUGH_WORDS = 500
_REPLACED = "\ufffd"
_BAD_BYTE = re.compile("\ufffd|(?<=\ufffd)[^\0-\x7f]|[^\0-\x7f](?=\ufffd)")
"""A byte that is not UTF-8, or a letter beside one, which may be UTF-8 only by chance."""

_log = logging.getLogger("lapcraft")


def decode(data: bytes, path: Path) -> str:
    """With `\\n` line ends. If the bytes are not Unicode, what was guessed is logged."""
    try:
        # This reads a byte-order mark, or the zeros of UTF-16 that has none, in any text.
        text: str | None = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = None if b"\0" in data else _guess(data, path)
    if text is None or "\0" in text:
        raise InputError(f"{path}: not a text file. Save it as UTF-8 text.")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _guess(data: bytes, path: Path) -> str:
    """The text of UTF-8 that has stray bytes, or of a Windows code page."""
    import chardet

    text = data.decode(errors="replace")
    line = 1 + text.count("\n", 0, text.find(_REPLACED))
    place = f"{path}, line {line}"
    outside_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if outside_ascii >= 2 * len(_BAD_BYTE.findall(text)):
        _warn(f"{place}: has a byte that is not UTF-8, which was read as {_REPLACED}. Retype it.")
        return text.removeprefix("\ufeff")
    # Given a whole file of numbers, or a lone accent, chardet sees other scripts in Western
    # text. So it gets only the foreign words, and with none it answers Windows-1252.
    words = islice(_FOREIGN_WORD.finditer(data), _ENOUGH_WORDS)
    encoding = chardet.detect(
        b"".join(word[0] + b" " for word in words),
        include_encodings=_CODE_PAGES,
        empty_input_encoding="cp1252",
    )["encoding"]
    _warn(f"{place}: is not UTF-8; guessed {encoding}. If that is wrong, save the file as UTF-8.")
    return data.decode(encoding or "cp1252", errors="replace")


@lru_cache(maxsize=8)
def _warn(message: str) -> None:
    """Once, though a file may be read several times to learn its format."""
    _log.warning("%s", message)
