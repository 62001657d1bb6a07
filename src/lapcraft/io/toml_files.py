"""Reading TOML as people type it: where a line can mean only one thing, it is taken so."""

import logging
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.io.schema import plain_key

MAX_TOML_BYTES = 8 * 2**20
MAX_DEPTH = 16
_MAX_REPAIRS = 200
_LONGEST_REPAIRED_LINE = 2000

_NUMBER = r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?"
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_LIST_OF_NUMBERS = re.compile(r"\[([\d\s,.eE+-]+)\]")
_ASSIGNMENT = re.compile(r"([\w.\-]+)\s*[=:](.*)")
_BARE_WORD = re.compile(r"[^\W\d][^\"'\[\]{},=]*")
_TEXT_OR_COMMENT = re.compile(
    r"""\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*""", re.DOTALL
)
_WINDOWS_PATH = re.compile(r'"([^"\'\\\n]*(?:\\(?!u[0-9a-fA-F]{4})[^"\'\\\n]+)+\.[A-Za-z]{2,7})"')
_PLAIN_PUNCTUATION = str.maketrans("“”„‘’−–\u00a0", '"""\'\'-- ')  # noqa: RUF001

_log = logging.getLogger("lapcraft")


def read_toml(path: Path, keys: Collection[str] = ()) -> dict[str, Any]:
    """The tables of a file, with their keys in lower case.

    A title above the settings is skipped, unless it starts with one of `keys`.
    """
    # In double quotes, the \t of "C:\tracks\a.csv" would silently become a tab.
    text = _WINDOWS_PATH.sub(r"'\1'", read_text(path, MAX_TOML_BYTES))
    lines = text.split("\n")
    # Each repair parses the file again, so a long one gets few.
    for repairs_left in range(min(_MAX_REPAIRS, MAX_TOML_BYTES // len(text)), -1, -1):
        try:
            tables = tomllib.loads(text)
            break
        except RecursionError:
            raise InputError(
                f"{path}: nested too deeply. Check that it is the right file."
            ) from None
        except ValueError as error:
            problem, _, where = str(error).partition(" (at ")
        at = re.match(r"line (\d+)", where)
        index = int(at[1]) - 1 if at else text.rstrip().count("\n")
        place = f"{path}, line {index + 1}"
        repaired = _repair(lines, index, place, keys)
        if repaired == lines[index] or not repairs_left:
            raise InputError(
                f"{place}: not valid TOML ({problem}). Write each setting once, as key = value, "
                'with text in "quotes" and # before a remark.'
            )
        lines[index] = repaired
        text = "\n".join(lines)
    _refuse_decimal_commas_in_lists(text, path)
    plain: dict[str, Any] = _with_plain_keys(tables, path, 0)
    return plain


def read_value(text: str, place: str) -> Any:
    """A value typed on the command line: TOML, numbers with commas between, or else plain text."""
    typed = text.translate(_PLAIN_PUNCTUATION).strip()
    if _DECIMAL_COMMA.fullmatch(typed) and not _THOUSANDS_OR_DECIMAL.fullmatch(typed):
        raise _ambiguous(place, typed, f"[{typed}]")
    toml = _repair_value(typed, place)
    if re.fullmatch(rf"{_NUMBER}(\s*,\s*{_NUMBER})+", toml):
        toml = f"[{toml}]"
    try:
        value = tomllib.loads(f"value = {toml}")["value"]
    except (ValueError, RecursionError):
        return text
    _refuse_decimal_commas_in_lists(toml, place)
    return _with_plain_keys(value, place, 0)


def _ambiguous(place: str, text: str, other: str) -> InputError:
    return InputError(
        f'{place}: "{text}" could be {other} or {text.replace(",", ".")}. '
        "Write the one that you mean."
    )


def _refuse_decimal_commas_in_lists(text: str, source: object) -> None:
    """To TOML, [-22,5, 0, 22,5] is five numbers, but its spacing says three."""
    bare = _TEXT_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    for found in _LIST_OF_NUMBERS.finditer(bare):
        items = re.split(r",\s+", found[1].strip().rstrip(","))
        if len(items) == 1 or "." in found[1] or any(item.count(",") > 1 for item in items):
            continue
        if item := next(filter(_DECIMAL_COMMA.fullmatch, items), None):
            line = bare.count("\n", 0, bare.index(item, found.start())) + 1
            place = f"{source}, line {line}" if isinstance(source, Path) else str(source)
            raise _ambiguous(place, item, f'"{item.replace(",", ", ")}"')


def _repair(lines: list[str], index: int, place: str, keys: Collection[str]) -> str:
    """A line that TOML refused, as it must have been meant; or else unchanged."""
    line = lines[index]
    if len(line) > _LONGEST_REPAIRED_LINE:
        return line
    if (plain := line.translate(_PLAIN_PUNCTUATION)) != line:
        return plain
    bare = _TEXT_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else found[0], line).strip()
    if bare.startswith((";", "//", "```")):
        return ""
    if parts := _ASSIGNMENT.fullmatch(bare):
        return f"{parts[1]} = {_repair_value(parts[2].removesuffix(';').strip(), place)}"
    heads_the_file = all(above.lstrip()[:1] in ("", "#") for above in lines[:index])
    if heads_the_file and any("=" in below for below in lines[index:]) and _is_title(bare, keys):
        _log.info('%s: skipped "%s" as a title. Put # before it.', place, bare)
        return ""
    return line


def _is_title(line: str, keys: Collection[str]) -> bool:
    """False for whatever might be a setting or a table that lacks its signs, such as "Seed 3"."""
    words = line.split()
    if not words or re.search(r"[=\[\]]", line):
        return False
    like_a_key = plain_key(words[0]) in keys or re.search(r"\w[._]\w", words[0])
    like_a_value = len(words) == 2 and (words[0].islower() or re.match(_NUMBER, words[1]))
    return not (like_a_key or like_a_value)


def _repair_value(text: str, place: str) -> str:
    if _THOUSANDS_OR_DECIMAL.fullmatch(text):
        raise _ambiguous(place, text, text.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if re.fullmatch(r"[+-]?\.\d+", text):
        return text.replace(".", "0.")
    if re.fullmatch(r"\[[^\"'\[\]]*\]", text) and ";" in text:
        items = [item.strip() for item in text[1:-1].split(";")]
        return f"[{', '.join(_repair_value(item, place) for item in items)}]"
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
