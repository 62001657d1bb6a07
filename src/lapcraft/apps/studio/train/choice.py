"""What a run of the studio was asked to be, and the command that asks the same."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from lapcraft.apps.studio.library import Library, as_argument
from lapcraft.apps.studio.train.sliders import TIME_LIMIT
from lapcraft.io.settings import combined
from lapcraft.io.shell import command_line
from lapcraft.learn.evolution.schedule import Schedule
from lapcraft.learn.recipes.builtin import FILES
from lapcraft.learn.recipes.load import Job, load_job

_CHANGES = "schedule.changes"


@dataclass(frozen=True)
class TrainingChoice:
    recipe: str
    """By its name in the library. A run's name stands for its recipe."""
    track: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, library: Library, recipe: str, track: str | None) -> Self:
        """With the recipe's own settings. What was done to a run as it went is not among them."""
        is_run = Path(library.source("recipes", recipe)).is_dir() and recipe not in FILES
        return cls(recipe, track, {_CHANGES: []} if is_run else {})

    def on(self, track: str | None, schedule: Schedule) -> Self:
        """The same settings on another track, where the schedule's boxes have no place."""
        settings = {**self.settings, _CHANGES: []} if schedule.changes else self.settings
        return replace(self, track=track, settings=settings)

    def load(self, library: Library) -> Job:
        track = None if self.track is None else library.source("tracks", self.track)
        return load_job(library.source("recipes", self.recipe), track, None, self.settings)

    def with_changes_made(self, schedule: Schedule) -> Self:
        """A run that has from its beginning all that these changes came to."""
        if not schedule.changes:
            return self
        settings = dict(self.settings)
        for change in schedule.changes:
            settings = combined(settings, change.settings)
        if TIME_LIMIT in settings and schedule.first_time_limit_s:
            settings["schedule.first_time_limit_s"] = 0
        settings[_CHANGES] = [
            {
                "generation": 1,
                **({"on_track": at + 1} if at else {}),
                "obstacles": [box.model_dump(mode="json", exclude_defaults=True) for box in boxes],
            }
            for at, boxes in schedule.obstacles(len(schedule.changes)).items()
        ]
        return replace(self, settings=settings)

    def command(self) -> str:
        words = [
            as_argument(self.recipe),
            *(["--track", as_argument(self.track)] if self.track else []),
        ]
        for key, value in self.settings.items():
            if key == "seed":
                words += ["--seed", str(value)]
            elif value != [] or self.recipe not in FILES:  # No built-in has changes to remove.
                words += ["--set", f"{key}={_toml(value)}"]
        return _train(*words)


def repeat_command(run: str) -> str:
    return _train(f"{as_argument(run)}/recipe.toml")


def resume_command(run: str) -> str:
    return _train("--resume", "--out", as_argument(run), "--seconds", "20")


def _train(*words: str) -> str:
    return command_line("lapcraft", "train", *words)


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}={_toml(each)}' for key, each in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
