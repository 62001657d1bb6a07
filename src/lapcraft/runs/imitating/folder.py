"""The folder that `imitate` writes: a driver for each model, the winner's again, and a report."""

import json
from pathlib import Path

from lapcraft.errors import InputError
from lapcraft.files import check_writable, remove, together, write_text
from lapcraft.learn.imitation.models import MODELS
from lapcraft.runs.folder import (
    DRIVER_FILE,
    IMITATION_FILE,
    REPORT_FILE,
    TRACK_FILE,
    RunFolder,
)
from lapcraft.runs.imitating.imitation import Imitation
from lapcraft.tracks.native import save_track
from lapcraft.tracks.track import Track

FORMAT, VERSION = "lapcraft-imitation", 1


def model_path(folder: Path, model: str) -> Path:
    return folder / f"{model}.json"


def _files(folder: Path) -> list[Path]:
    own = (folder / name for name in (DRIVER_FILE, REPORT_FILE, TRACK_FILE, IMITATION_FILE))
    return [*(model_path(folder, model) for model in MODELS), *own]


def check_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse now what could not be written after the fitting, or would replace anything unasked."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if RunFolder(folder).holds_run():
        raise InputError(f"{folder} holds a training run. Choose another --out.", code="exists")
    for path in reversed(_files(folder)):
        check_writable(path)
        if path.exists() and not overwrite:
            fault = f"{path} is in the way"
            fault = (
                f"{folder} already holds fitted drivers" if path.name == IMITATION_FILE else fault
            )
            raise InputError(f"{fault}. Pass --overwrite, or choose another --out.", code="exists")


def write_folder(
    folder: Path, imitation: Imitation, recorded_on: Track | None, report: str, *, overwrite: bool
) -> None:
    check_free(folder, overwrite=overwrite)
    models = [model.to_document() for model in imitation.models]
    for keys in models:
        del keys["driver_path"], keys["fit_s"]  # The same log and seed give the same bytes.
    summary = {"format": FORMAT, "version": VERSION, "track": imitation.track, "models": models}
    with together(folder / IMITATION_FILE):
        if RunFolder(folder).holds_imitation():  # Or an earlier model would pass for one of these.
            for path in _files(folder):
                remove(path)
        write_text(folder / IMITATION_FILE, json.dumps(summary, indent=1) + "\n")
        if recorded_on:
            save_track(recorded_on, folder / TRACK_FILE)
        for model in imitation.models:
            model.driver.save(model_path(folder, model.model))
        imitation.driver.save(folder / DRIVER_FILE)
        write_text(folder / REPORT_FILE, report)
