"""Reading users' files within limits."""

import json
import os
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files.decoding import decode
from lapcraft.io.files.inputs import note_input
from lapcraft.io.files.paths import check_inside

MAX_FILE_BYTES = 64 * 2**20

_SIZES = {"GB": 2**30, "MB": 2**20, "kB": 2**10, "bytes": 1}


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
        size = next(f"{limit / each:g} {unit}" for unit, each in _SIZES.items() if limit >= each)
        raise InputError(f"{path}: larger than the limit of {size}. Thin it out.")
    if not data:
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The whole of a text file, with `\\n` line ends."""
    return decode(read_bytes(path, limit), path)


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


def read_yaml(path: Path, limit: int, *, unique_keys: bool = True) -> Any:
    """A YAML file's first document, as strings, lists and dictionaries whatever tags it has."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
            mapping, seen = super().construct_mapping(node, deep), set()
            for key, _ in node.value:
                if unique_keys and key.value in seen:
                    raise InputError(
                        f'{path}, line {key.start_mark.line + 1}: the key "{key.value:.40}" is '
                        "given twice. Remove one."
                    )
                seen.add(key.value)
            return mapping

    text = read_text(path, limit).removeprefix("%YAML:1.0").replace("\t", " ")
    try:
        return next(yaml.load_all(text, Loader), None)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: not valid YAML. Fix it, or save it again.") from None
