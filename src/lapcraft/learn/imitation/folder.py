"""The folder that `imitate` writes: a driver for each model, the winner's again, and a report."""

import json
from collections.abc import Iterable
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_new, marked_texts, remove, together, write_text
from lapcraft.learn.imitation.models import MODELS
from lapcraft.learn.imitation.result import Imitation
from lapcraft.learn.runs.folder import (
    DRIVER_FILE,
    IMITATION_FILE,
    REPORT_FILE,
    TRACK_FILE,
    RunFolder,
)
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.track import Track

FORMAT, VERSION = "lapcraft-imitation", 1


def model_path(folder: Path, model: str) -> Path:
    return folder / f"{model}.json"


def _earlier_files(folder: Path) -> set[Path]:
    """Those that an earlier imitation wrote here, by its summary."""
    names: list[str] = []
    for text in marked_texts(folder / IMITATION_FILE, f'"format": "{FORMAT}"'):
        names += [IMITATION_FILE, DRIVER_FILE, REPORT_FILE, *[TRACK_FILE] * ('"track": "' in text)]
        names += [f"{name}.json" for name in MODELS if f'"model": "{name}"' in text]
    return {folder / name for name in names}


def check_free(folder: Path, models: Iterable[str], *, track: bool, overwrite: bool) -> set[Path]:
    """Refuse now what could not be written after the fitting, or would replace anything unasked.

    Returns the files of an earlier imitation, which alone `overwrite` replaces or removes.
    """
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if RunFolder(folder).holds_run():
        raise InputError(f"{folder} holds a training run. Choose another --out.", code="exists")
    earlier = _earlier_files(folder)
    if earlier and RunFolder(folder).holds_imitation() and not overwrite:
        raise InputError(
            f"{folder} already holds fitted drivers. Pass --overwrite, or choose another --out.",
            code="exists",
        )
    names = IMITATION_FILE, DRIVER_FILE, REPORT_FILE, *[TRACK_FILE] * track
    wanted = {*(folder / name for name in names), *(model_path(folder, each) for each in models)}
    for path in sorted(wanted | earlier):
        check_new(path, overwrite=overwrite, ours=path in earlier)
    return earlier


def write_folder(
    folder: Path, imitation: Imitation, recorded_on: Track | None, report: str, *, overwrite: bool
) -> None:
    names = [model.model for model in imitation.models]
    earlier = check_free(folder, names, track=recorded_on is not None, overwrite=overwrite)
    models = [model.to_document() for model in imitation.models]
    for keys in models:
        del keys["driver_path"], keys["fit_s"]  # The same log and seed give the same bytes.
    summary = {"format": FORMAT, "version": VERSION, "track": imitation.track, "models": models}
    with together(folder / IMITATION_FILE):
        for path in sorted(earlier):  # Or an earlier model would pass for one of these.
            remove(path)
        write_text(folder / IMITATION_FILE, json.dumps(summary, indent=1) + "\n")
        if recorded_on:
            save_track(recorded_on, folder / TRACK_FILE)
        for model in imitation.models:
            model.driver.save(model_path(folder, model.model))
        imitation.driver.save(folder / DRIVER_FILE)
        write_text(folder / REPORT_FILE, report)
