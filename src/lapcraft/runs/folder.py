"""The run folder. Every file is replaced whole, and the checkpoint alone is enough to resume."""

import itertools
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from lapcraft.errors import InputError
from lapcraft.files import replacing, write_text
from lapcraft.recipes.load import RECIPE_FILE, Job, read_recipe
from lapcraft.recipes.recipe import Recipe, TrackEntry
from lapcraft.tracks.load import load_track
from lapcraft.tracks.native import save_track
from lapcraft.tracks.track import Floats, Track

DRIVER_FILE = "driver.json"
HISTORY_FILE = "history.csv"
REPORT_FILE = "report.html"
CHECKPOINT_FILE = "checkpoint.npz"
TRACKS_FOLDER = "tracks"
CHECKPOINT_VERSION = 1
MAX_CHECKPOINT_BYTES = 2**31

_TRACK_FILE = re.compile(r"\d+\.json")
_PARTIAL_FILES = ".*.partial"


def free_folder(name: str) -> Path:
    """`runs/NAME`, or `runs/NAME-2`… if that is taken."""
    stem = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] or "run"
    paths = (Path("runs", stem if n == 1 else f"{stem}-{n}") for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def holds_run(self) -> bool:
        return (self.path / RECIPE_FILE).is_file() and (self.path / TRACKS_FOLDER).is_dir()

    def check_free(self, *, overwrite: bool) -> None:
        """Refuse to start a run where that would replace anything unasked."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file. Give --out a folder.")
        if self.holds_run():
            if not overwrite:
                raise InputError(
                    f"{self.path} already holds a run. Pass --resume to continue it, --overwrite "
                    "to replace it, or choose another --out.",
                    code="exists",
                )
        elif taken := [path for path in self._outputs() if path.exists() and not overwrite]:
            raise InputError(
                f"{taken[0]} is in the way. Pass --overwrite, or choose another --out.",
                code="exists",
            )

    def _outputs(self) -> list[Path]:
        names = CHECKPOINT_FILE, DRIVER_FILE, HISTORY_FILE, REPORT_FILE, RECIPE_FILE
        return [self.path / name for name in names]

    def begin(self, job: Job) -> None:
        """Clear away an earlier run, and write all that is needed to repeat this one."""
        old_tracks = (self.path / TRACKS_FOLDER).glob("*.json") if self.holds_run() else ()
        for path in [*self._outputs(), *(p for p in old_tracks if _TRACK_FILE.fullmatch(p.name))]:
            path.unlink(missing_ok=True)
        for number, track in enumerate(job.tracks, 1):
            save_track(track, self.path / TRACKS_FOLDER / f"{number}.json")
        self.write_recipe(job.recipe)

    def sweep(self) -> None:
        """Remove the half-written files that a kill leaves."""
        for path in self.path.glob(_PARTIAL_FILES):
            path.unlink(missing_ok=True)

    def write_recipe(self, recipe: Recipe) -> None:
        tracks = tuple(
            TrackEntry(source=f"{TRACKS_FOLDER}/{number + 1}.json")
            for number in range(len(recipe.tracks))
        )
        write_text(self.path / RECIPE_FILE, recipe.model_copy(update={"tracks": tracks}).as_toml())

    def first_track(self, **options: object) -> Track:
        entry = read_recipe(self.path / RECIPE_FILE)["tracks"][0]
        return load_track(entry.pop("source"), **{**entry, **options})

    def write_checkpoint(self, state: Mapping[str, Floats]) -> None:
        with replacing(self.path / CHECKPOINT_FILE) as file:
            np.savez(file, allow_pickle=False, version=np.array(CHECKPOINT_VERSION), **state)

    def read_checkpoint(self) -> dict[str, Floats] | None:
        path = self.path / CHECKPOINT_FILE
        if not path.exists():
            return None
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_CHECKPOINT_BYTES:
                    raise ValueError("too large")
            with np.load(path, allow_pickle=False) as stored:
                state = {key: stored[key].astype(float) for key in stored.files}
            version = int(state.pop("version"))
        except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise self.unusable_checkpoint(f"is damaged ({error})") from None
        if version > CHECKPOINT_VERSION:
            raise InputError(f"{path}: written by a newer Lapcraft. Upgrade Lapcraft.")
        return state

    def unusable_checkpoint(self, why: str) -> InputError:
        return InputError(
            f"{self.path / CHECKPOINT_FILE} {why}. The driver is unharmed. To train again from "
            "the first generation, move that file away and pass --resume."
        )
