"""Reading users' files within limits."""

import codecs
import json
import os
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files.inputs import note_input
from lapcraft.io.files.paths import check_inside

MAX_FILE_BYTES = 64 * 2**20

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a file that is neither empty nor longer than `limit` bytes."""
    check_inside(path)
    note_input(path)
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit  # A pipe does not say.
            data = b"" if too_large else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.", code="not_found") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if too_large or len(data) > limit:
        size = f"{limit / 2**20:g} MB" if limit >= 2**20 else f"{limit / 2**10:g} kB"
        raise InputError(f"{path}: larger than the limit of {size}. Thin it out.")
    if not data:
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A text file in any encoding that editors and spreadsheets save, with `\\n` line ends."""
    data = read_bytes(path, limit)
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not a text file. Save it as UTF-8 text.")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: Path) -> Any:
    """The value in a JSON file. A key given twice is refused, since either could be meant."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f'{path}: the key "{key}" is given twice. Remove one.')
            found[key] = value
        return found

    try:
        return json.loads(read_text(path), object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Fix it there, or save the file again."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply. Check that it is the right file.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{path}: holds a number with thousands of digits. Shorten it.") from None
