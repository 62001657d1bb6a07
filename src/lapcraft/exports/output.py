"""What an export's class and files are called."""

import re
from pathlib import Path

from lapcraft.exports.targets import TARGETS
from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path, check_new, check_writable, marked_texts

CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9_]{0,99}")


def usual_name(to: str, out: Source | None) -> str:
    stem = as_path(out).stem if TARGETS[to].named_as_class and out is not None else ""
    return stem if CLASS_NAME.fullmatch(stem) else TARGETS[to].usual_name


def output_paths(out: Source | None, name: str, to: str, overwrite: bool) -> list[Path]:
    target = TARGETS[to]
    stem = name if target.named_as_class else target.usual_name.lower()
    first = as_path(stem + target.suffixes[0] if out is None else out)
    for other, each in TARGETS.items():
        if target.suffixes[0] != first.suffix.lower() == each.suffixes[0]:
            raise InputError(
                f"{first} is a name for --to {other}. End it in {target.suffixes[0]} for --to {to}."
            )
    check_writable(first)
    paths = [first, *(first.with_name(first.name + suffix) for suffix in target.suffixes[1:])]
    for path in paths:
        ours = path == first or bool(marked_texts(path, '"format": ?"lapcraft-onnx'))
        check_new(path, overwrite=overwrite, ours=ours)
    return paths
