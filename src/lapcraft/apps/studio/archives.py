"""A run's folder as a zip, and back."""

import io
import os
import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.library import Library
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.runs.folder import RunFolder


def zipped(folder: Path) -> bytes:
    """A zip of a run's plain files, with none that is hidden or behind a link."""
    if not (RunFolder(folder).holds_run() or RunFolder(folder).holds_imitation()):
        raise InputError(f"{folder} is a folder, and holds no run. Name a file.", code="not_found")
    packed, size = io.BytesIO(), 0
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(each for each in folders if not each.startswith("."))
            for path in (Path(parent, each) for each in sorted(names) if not each.startswith(".")):
                if path.is_file() and not path.is_symlink():
                    if (size := size + path.stat().st_size) > limits.ARCHIVE_BYTES:
                        problem = f"{folder} is too large to download. Copy the folder itself."
                        raise InputError(problem, code="too_large")
                    archive.write(path, path.relative_to(folder.parent))
    return packed.getvalue()


def unzip_run(library: Library, given: PureWindowsPath, data: BinaryIO) -> Path:
    """Unzip into a new folder under `runs/`, which appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".", dir=library.folder) as scratch:
        top = Path(scratch, "run")
        try:
            with zipfile.ZipFile(data) as archive:
                archive.extractall(top, _plain_files(archive, given.name))
        except InputError:
            raise
        except Exception as error:  # A damaged archive can raise anything as it is read.
            raise InputError(f"{given.name} cannot be unzipped ({error}). Zip it again.") from None
        runs = [each for each in (top, *top.glob("*")) if RunFolder(each).holds_run()]
        if len(runs) != 1:
            problem = f"{given.name} holds {len(runs) or 'no'} runs. Zip one run's folder."
            raise InputError(problem, code="unknown_format")
        try:
            with confined_to(runs[0]):
                load_job(runs[0])
        except InputError as error:
            problem = str(error).replace(str(runs[0]), given.name)
            raise InputError(problem, code=error.code) from None
        path = library.new_path("runs", given.stem)
        path.parent.mkdir(exist_ok=True)
        shutil.move(runs[0], path)
    return path


def _plain_files(archive: zipfile.ZipFile, name: str) -> list[zipfile.ZipInfo]:
    """`extractall` makes no links, writes nothing above its folder, and keeps to stated sizes."""
    entries = archive.infolist()
    size = sum(each.file_size for each in entries)
    if size > limits.ARCHIVE_BYTES or len(entries) > limits.SCANNED_ENTRIES:
        problem = f"{name} holds too much to unzip here. Unzip it into the working folder."
        raise InputError(problem, code="too_large")
    return [
        each
        for each in entries
        if not any(part.startswith((".", "__")) for part in PurePosixPath(each.filename).parts)
    ]
