"""What to tell a user who lacks an optional package."""

import shutil
import sys
from importlib.util import find_spec

from lapcraft.io.errors import InputError
from lapcraft.io.shell import command_line, one_after_another


def missing_extra(extra: str, purpose: str, error: ImportError) -> InputError:
    """An error whose last line installs the extra, into the Python that is running."""
    return InputError(
        f"{purpose} needs the [{extra}] extra ({error}). Install it with:\n{install_line(extra)}",
        code="missing_extra",
    )


def install_line(extra: str) -> str:
    """It names the extra's packages and never ours, which on PyPI would be a stranger's."""
    from importlib import metadata

    from packaging.requirements import Requirement

    try:
        declared = metadata.requires("lapcraft") or []
    except metadata.PackageNotFoundError:  # Run from its sources, with no install.
        declared = []
    wanted = [
        each.partition(";")[0].strip()
        for each in declared
        if (marker := Requirement(each).marker)
        and marker.evaluate({"extra": extra})
        and not marker.evaluate({"extra": ""})
    ]
    packages, python = wanted or [f".[{extra}]"], sys.executable
    with_pip = command_line(python, "-m", "pip", "install", *packages)
    if find_spec("pip"):
        return with_pip
    if shutil.which("uv"):
        return command_line("uv", "pip", "install", "--python", python, *packages)
    return one_after_another(command_line(python, "-m", "ensurepip"), with_pip)
