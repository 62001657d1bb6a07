"""Who is in a race: their labels, their own settings, and the rules that they race under."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

from lapcraft.io.errors import InputError, naming, whole_number
from lapcraft.io.settings import Document, combined
from lapcraft.learn.runs.load import (
    DriverSource,
    check_takes_car,
    in_its_car,
    load_driver,
    ready_for,
)
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import LEAST_PACE, Driver, is_only_for_aces, with_settings
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.placeholder import check_left_alone
from lapcraft.sim.controllers.policy import Policy, is_outside
from lapcraft.sim.engine.group import check_has_car
from lapcraft.sim.limits import MAX_DRIVERS
from lapcraft.sim.remote.address import is_url, parse_address
from lapcraft.sim.time_trial import entered

EntrantSource: TypeAlias = DriverSource | Policy | Callable[[Any], Any]

_UNLIMITED = {"rules.laps": 0, "rules.time_limit_s": 0}
_AMONG_OTHERS = {
    "recovery": True,
    "rules.walls": "bounce",
    "rules.stall_s": 30.0,
    "rules.wrong_way_lengths": 30.0,
    "rules.lower_gate_ends": False,
    "rules.one_way_line": False,
}
"""A solid car may be held up, knocked back or spun round, and its grid is behind the line."""
_NUMBERED = re.compile(r"\s*([0-9]{1,9})\.(.+)", re.DOTALL)

_log = logging.getLogger("lapcraft")


class Entrants:
    """The drivers that a user named. Files are read at once, so that a fault is found early."""

    def __init__(
        self, sources: Sequence[Any], car: "CarSource | None", settings: Mapping[str, Any] | None
    ) -> None:
        """`sources` are as `listed` gives them. `car` is for policies and built-in drivers."""
        check_takes_car(sources, car)
        self._sources, self._car = sources, car
        self.policies = {at: each for at, each in enumerate(sources) if isinstance(each, Policy)}
        self._loaded = {
            at: load_driver(each)
            for at, each in enumerate(sources)
            if at not in self.policies and not is_url(each)
        }
        self._shared, self._own = _split_settings(settings or {}, len(sources))
        self.labels = _labels_of(sources)

    def on(
        self,
        track: Track,
        laps: int,
        *,
        solid: bool = False,
        services: Mapping[int, Driver] | None = None,
        rehearse: bool = True,
    ) -> list[Driver]:
        """Each in its car and under a race's rules. `services` has the placeholder of each URL.

        Unless they are to `rehearse` now, the caller must make each `ready_for` the track.
        """
        entrant = solid_entrant if solid else lone_entrant
        # A large field names a few drivers many times, and each is prepared once.
        placeholder = cache(lambda policy: policy.placeholder(track, self._car))
        seated = cache(lambda driver, name: in_its_car(driver, name, self._car, track))
        ready = cache(lambda driver: ready_for(driver, track) if rehearse else driver)
        loaded = self._loaded | {at: placeholder(each) for at, each in self.policies.items()}
        loaded |= services or {}
        has_aces = any(driver.driver.TACTICS for driver in loaded.values())
        for_any = {key: v for key, v in self._shared.items() if not is_only_for_aces(key)}

        def shared_by(driver: Driver) -> Document:
            """An ace's dials are for the field's aces. If it has none, they are refused."""
            return for_any if has_aces and not driver.driver.TACTICS else self._shared

        plain_entrant = cache(lambda driver: entrant(driver, track, laps, shared_by(driver)))
        drivers = []
        for at, (label, own) in enumerate(zip(self.labels, self._own, strict=True)):
            with naming(label if len(self.labels) > 1 else None):
                check_has_car(loaded[at])
                driver = seated(loaded[at], builtin_name(self._sources[at]))
                settings = combined(shared_by(driver), own)
                driver = entrant(driver, track, laps, settings) if own else plain_entrant(driver)
                if driver.catch_up_to != loaded[at].catch_up_to or (solid and driver.catch_up):
                    _check_in_field(driver.catch_up_to, len(self.labels))
                driver = ready(driver)
            if at in self.policies:
                check_left_alone(driver, loaded[at], label, "policy")
            if driver.car.width_m >= track.width_min_m:
                _log.warning("%s: its car is too wide for %s.", label, track.summary)
            drivers.append(driver)
        return drivers


def lone_entrant(
    driver: Driver, track: Track, laps: int, settings: Mapping[str, Any] | None = None
) -> Driver:
    """The limits that a driver was trained under do not apply, but those in `settings` do."""
    asked = with_settings(driver, combined(_UNLIMITED, settings or {}))
    return entered(asked, track, asked.rules.laps or laps, asked.rules.time_limit_s)


def solid_entrant(
    driver: Driver, track: Track, laps: int, settings: Mapping[str, Any] | None = None
) -> Driver:
    """The same for a race with other cars, whose rules `settings` may also change.

    It has as long as it would at the least pace, since the car in front may set its speed.
    """
    asked = with_settings(driver, combined(_UNLIMITED | _AMONG_OTHERS, settings or {}))
    laps, slowest = asked.rules.laps or laps, asked.model_copy(update={"pace": LEAST_PACE})
    limit_s = asked.rules.time_limit_s or slowest.race_rules(track, laps).time_limit_s
    return entered(asked, track, laps, limit_s)


def endless_entrant(driver: Driver, *, solid: bool = False) -> Driver:
    """For a drive with no last lap and no time limit, alone or among other cars."""
    rules = driver.rules.model_copy(update={"laps": 0, "time_limit_s": 0.0})
    return with_settings(driver.model_copy(update={"rules": rules}), _AMONG_OTHERS if solid else {})


def _check_in_field(catch_up_to: int, count: int) -> None:
    if catch_up_to > count:
        raise InputError(
            f"catch_up_to is {catch_up_to}, but there is no such driver. They count from 1 to "
            f"{count}, in the order given."
        )


def _split_settings(settings: Mapping[str, Any], count: int) -> tuple[Document, list[Document]]:
    """Those for all, and each driver's own: a key such as `2.pace` is for the second alone."""
    shared: Document = {}
    own: list[Document] = [{} for _ in range(count)]
    for given, value in settings.items():
        if not (match := _NUMBERED.fullmatch(str(given))):
            shared[given] = value
            continue
        number, key = int(match[1]), match[2]
        if not 1 <= number <= count:
            raise InputError(
                f'"{given}": there is no driver {number}. They count from 1 to {count}, in the '
                "order given."
            )
        if key.strip() == "rules.laps" or (key.strip() == "rules" and "laps" in str(value)):
            raise InputError(f'"{given}": every driver races the same distance. Use --laps.')
        own[number - 1][key] = value
    return shared, own


def listed(contenders: EntrantSource | Sequence[EntrantSource]) -> list[EntrantSource]:
    """One or several, as a list. A function or a model that is named twice is one Policy."""
    several = isinstance(contenders, Sequence) and not isinstance(contenders, str)
    given: Sequence[Any] = contenders if several else [contenders]  # type: ignore[assignment]
    whole_number("drivers", len(given), 1, MAX_DRIVERS)
    keys = [os.fspath(each) if isinstance(each, str | os.PathLike) else id(each) for each in given]
    policies = {
        key: Policy(each)
        for key, each in dict(zip(keys, given, strict=True)).items()
        if is_outside(each) and not isinstance(each, Policy)
    }
    return [policies.get(key, each) for key, each in zip(keys, given, strict=True)]


def _name_of(source: Any) -> str:
    if isinstance(source, Policy):
        return source.name
    return parse_address(source).label if is_url(source) else os.fspath(source)


def _labels_of(sources: Sequence[EntrantSource]) -> list[str]:
    """Each driver as it was named. A name that is given twice gets the driver's number."""
    return told_apart(
        [
            f"driver {number}" if isinstance(source, Driver) else _name_of(source)
            for number, source in enumerate(sources, 1)
        ]
    )


def told_apart(labels: list[str]) -> list[str]:
    while len(times := Counter(labels)) < len(labels):
        labels = [name + f" #{n}" * (times[name] > 1) for n, name in enumerate(labels, 1)]
    return labels
