"""The track that some drivers race on if the user names none."""

import logging
from collections.abc import Sequence
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path
from lapcraft.learn.recipes.builtin import SERVICE_RECIPE
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.runs.load import load_driver
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.builtin import DEFAULT
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.policy import is_outside
from lapcraft.sim.remote.address import is_url

_log = logging.getLogger("lapcraft")


def home_track(sources: Sequence[Any], recipe: Source | None = None, **options: Any) -> Track:
    """The track of the first driver that is in a run folder. Built-in drivers have a default.

    So do policies and services; but services that all have the `recipe`'s car get its track.
    """
    urls = [source for source in sources if is_url(source)]
    sources = [source for source in sources if not is_url(source)]
    if not sources:
        from lapcraft.learn.racing.service_entrant import ServiceEntrant  # With its HTTP client.

        cars, recipe = (
            {ServiceEntrant(url, recipe).driver.car for url in urls},
            recipe or SERVICE_RECIPE,
        )
        job = load_job(recipe, track_options=options)
        if cars == {job.recipe.car}:
            _log.info(
                "Track: %s, from the %s recipe (--track chooses).", job.tracks[0].name, recipe
            )
            return job.tracks[0]
    sources = [source for source in sources if not is_outside(source)]
    if all(map(builtin_name, sources)):
        _log.info("Track: the built-in %s (--track chooses).", DEFAULT)
        return load_track(DEFAULT, **options)
    for source in sources:
        if not isinstance(source, Driver) and not builtin_name(source):
            path = as_path(source)
            folder = RunFolder(path if path.is_dir() else path.parent)
            if folder.remembers_track_of(path):
                track = folder.first_track(**options)
                _log.info("Track: %s, from %s (--track chooses).", track.name, folder.path)
                return track
    for source in sources:
        if not load_driver(source).has_car:  # A wrong path is the likelier fault.
            return load_track(DEFAULT)  # The engine says why it cannot race on any track.
    raise InputError("Only a run folder remembers its track. Name one with --track.")
