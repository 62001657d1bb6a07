"""Reading TOML as people type it: where a line can mean only one thing, it is taken so."""

import re
import tomllib
from pathlib import Path
from typing import Any

from lapcraft.errors import InputError
from lapcraft.files import read_text
from lapcraft.schema import plain_key

MAX_TOML_BYTES = 8 * 2**20
MAX_DEPTH = 16
_MAX_REPAIRS = 200

_ASSIGNMENT = re.compile(r"\s*([\w.\-]+)\s*[=:]\s*(.*?)\s*;?(\s+#.*)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_BARE_WORD = re.compile(r"[^\W\d][^\"'\[\]{},=]*")
_WINDOWS_PATH = re.compile(r'"([^"\'\\\n]*(?:\\[^"\'\\\n]+)+\.[A-Za-z]{2,7})"')
_PLAIN_PUNCTUATION = str.maketrans("“”„‘’−–\u00a0", '"""\'\'-- ')  # noqa: RUF001


def read_toml(path: Path) -> dict[str, Any]:
    """The tables of a file, with their keys in lower case."""
    lines = [
        # In double quotes, the \t of "C:\tracks\a.csv" would silently become a tab.
        _WINDOWS_PATH.sub(r"'\1'", line)
        for line in read_text(path, MAX_TOML_BYTES).split("\n")
    ]
    for _ in range(_MAX_REPAIRS):
        try:
            tables: dict[str, Any] = _with_plain_keys(tomllib.loads("\n".join(lines)), path, 0)
            return tables
        except RecursionError:
            raise InputError(
                f"{path}: nested too deeply. Check that it is the right file."
            ) from None
        except ValueError as error:
            if isinstance(error, InputError):
                raise
            problem, _, place = str(error).partition(" (at ")
            at = re.match(r"line (\d+)", place)
            number = int(at[1]) if at else len(lines)
            repaired = _repair(lines, number - 1, f"{path}, line {number}")
            if repaired == lines[number - 1]:
                raise InputError(
                    f"{path}, line {number}: not valid TOML ({problem}). Write each setting once, "
                    'as key = value, with text in "quotes".'
                ) from None
            lines[number - 1] = repaired
    raise InputError(f"{path}: this is not TOML. Check that it is the right file.")


def read_value(text: str, place: str) -> Any:
    """A value typed on the command line: a TOML value, or else the text itself."""
    for attempt in (lambda: text, lambda: _repair_value(text.strip(), place)):
        try:
            return _with_plain_keys(tomllib.loads(f"value = {attempt()}")["value"], place, 0)
        except (tomllib.TOMLDecodeError, RecursionError):
            continue
    return text


def _repair(lines: list[str], index: int, place: str) -> str:
    line = lines[index].translate(_PLAIN_PUNCTUATION)
    if line != lines[index]:
        return line
    if line.lstrip().startswith((";", "//")):
        return ""
    if parts := _ASSIGNMENT.fullmatch(line):
        return f"{parts[1]} = {_repair_value(parts[2], place)}"
    first = not any(above.strip() and not above.lstrip().startswith("#") for above in lines[:index])
    settings_follow = any("=" in below for below in lines[index + 1 :])
    # "seed 3" is a setting that lacks its sign, and not a title.
    is_title = not re.search(r"[=\[]", line) and not re.fullmatch(r"\s*[a-z_.]+\s+\S+\s*", line)
    return "" if first and settings_follow and is_title else line


def _repair_value(text: str, place: str) -> str:
    if _THOUSANDS_OR_DECIMAL.fullmatch(text):
        raise InputError(
            f'{place}: "{text}" could be {text.replace(",", "")} or {text.replace(",", ".")}. '
            "Write the one that you mean."
        )
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if re.fullmatch(r"[+-]?\.\d+", text):
        return text.replace(".", "0.")
    if re.fullmatch(r"\[[^\"'\[\]]*;[^\"'\[\]]*\]", text):
        return "[" + ", ".join(_repair_value(p.strip(), place) for p in text[1:-1].split(";")) + "]"
    if text.lower() in ("true", "false"):
        return text.lower()
    return f"'{text}'" if _BARE_WORD.fullmatch(text) else text


def _with_plain_keys(value: Any, source: object, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(f"{source}: nested more than {MAX_DEPTH} deep. Flatten it.")
    if isinstance(value, list):
        return [_with_plain_keys(item, source, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    plain: dict[str, Any] = {}
    for key, item in value.items():
        if plain_key(key) in plain:
            raise InputError(
                f'{source}: "{key}" is given twice, in different spellings. Remove one.'
            )
        plain[plain_key(key)] = _with_plain_keys(item, source, depth + 1)
    return plain
