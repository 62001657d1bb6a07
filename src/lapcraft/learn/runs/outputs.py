"""Checking where a race or an evaluation is to write, so that no run loses a file to it."""

from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path, check_writable
from lapcraft.learn.runs.folder import RUN_FILES, RunFolder

_SUFFIXES = {"trace": (".csv",), "csv": (".csv",), "replay": (".html", ".htm")}


def output_path(kind: str, name: Source | None) -> Path | None:
    """Where to write a trace, replay or table, if that can be done and would destroy nothing."""
    if name is None:
        return None
    path, suffixes = as_path(name), _SUFFIXES[kind]
    if path.suffix.lower() not in suffixes:
        raise InputError(f'--{kind}: got "{path}"; expected a name that ends in {suffixes[0]}.')
    if path.name.lower() in RUN_FILES and RunFolder(path.parent).holds_run():
        raise InputError(f"{path} is part of that run. Choose another --{kind}.")
    check_writable(path)
    return path
