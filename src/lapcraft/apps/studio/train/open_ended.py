"""A training with no goal, which keeps to its folder even if that is renamed."""

import contextlib
import os
from pathlib import Path

from lapcraft.apps.studio.library import Library
from lapcraft.learn.recipes.load import Job
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.training.run import Training


class OpenEndedTraining(Training):
    """Its recipe always says how far it has got, and repeats it to there."""

    _identity: os.stat_result
    """Of its folder."""

    def __init__(self, job: Job, library: Library) -> None:
        super().__init__(job, None)
        self.library = library

    @property
    def name(self) -> str | None:
        """In the library."""
        folder = self.folder
        return self.library.name_of(folder.path) if folder else None

    def restore(self, folder: RunFolder) -> None:
        self._identity = folder.path.stat()
        super().restore(folder)

    def take_folder(self) -> None:
        folder = RunFolder.claim(self.library.folder / "runs", self.job.tracks[0].name)
        folder.begin(self.job, self.opponents, overwrite=False)
        self._identity, self.folder = folder.path.stat(), folder
        self._write(folder)
        self.library.refresh()

    def release_folder(self) -> None:
        if self.folder:
            self.folder.unlock()
        self.folder = None

    def is_in(self, path: Path) -> bool:
        with contextlib.suppress(OSError):
            return bool(self.folder) and os.path.samestat(path.stat(), self._identity)
        return False

    def find_folder(self) -> bool:
        """Whether the run is still somewhere in the library. Any thread may ask."""
        library, folder, before = self.library, self.folder, self.name
        if not (folder and before):
            return False
        if not self.is_in(folder.path):
            runs = (library.folder / entry.name for entry in library.refresh().runs)
            if not (found := next(filter(self.is_in, runs), None)):
                return False
            folder.path = found
            library.renamed(before, library.name_of(found))
        return folder.holds_run()

    def save(self) -> None:
        """If its folder has gone, it takes another."""
        if self.folder and self.find_folder():
            self._write(self.folder)
        elif self.folder:
            self.release_folder()
            self.take_folder()

    def _write(self, folder: RunFolder) -> None:
        self.aim_for(self.evolution.generation, 0.0)
        # First, since a checkpoint is of no use without the changes that led to it.
        folder.write_recipe(self.job.recipe)
        super().save()
