"""The public members by which a game turns an exported `ace`'s dials during play."""

from typing import Any, NamedTuple

from lapcraft.compiler.translate.primitives import number_in, refuse
from lapcraft.compiler.translate.program import Fact, Known, Member
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports.scalars import load, store
from lapcraft.model.drivers.dials import DIFFICULTIES
from lapcraft.model.drivers.driver import Driver

_SHARES = {
    "aggression": "From 0 to 1: how near it races to others, and how firmly it defends.",
    "mistakes": "From 0 to 1: the share of corners at which it brakes late or runs wide.",
    "catch_up": "From 0 to 1: how much it eases off or presses on to stay near one rival.",
}
_NAMED = "The rival that it catches up with: 1 for the first in the list."
_SEED = "Cars that have the same seed make the same mistakes."


class PublicDial(NamedTuple):
    """A public number, which may hold anything."""

    wanted: Any
    usual: Any
    most: Any


class ShareDial(NamedTuple):
    dial: PublicDial
    present: Any
    """What the driver reads in place of its parameter."""


class Dials(NamedTuple):
    shares: tuple[ShareDial, ...]
    catch_up_to: Any
    seed: Any


def dial_of(name: str, usual: float, about: str, most: float) -> PublicDial:
    return PublicDial(
        RecordField(Member(name, "float", usual, True, about)), Known(usual), Known(most)
    )


def dials_of(driver: Driver) -> Dials:
    shares = (
        ShareDial(
            dial_of(name, getattr(driver, name), about, 1.0),
            RecordField(Member(f"present_{name}", "float")),
        )
        for name, about in _SHARES.items()
    )
    return Dials(
        tuple(shares),
        RecordField(Member("catch_up_to", "int", driver.catch_up_to, True, _NAMED)),
        RecordField(Member("mistake_seed", "int", 0, True, _SEED)),  # Godot has a `seed`.
    )


def variables_of(dials: Dials) -> dict[str, Member]:
    """The members that stand for parameters, by name."""
    return {share.dial.wanted.member.name: share.present.member for share in dials.shares}


def setting_of(dial: PublicDial) -> Any:
    """Kept within its range. What is not a number counts as the driver's own value."""
    wanted = number_in(load(dial.wanted))
    return min(wanted, dial.most) if wanted >= 0.0 else 0.0 if wanted < 0.0 else dial.usual


def difficulty_facts() -> list[Fact]:
    return [
        Fact(name, level, "The levels of difficulty." * (level == 0))
        for level, name in enumerate(DIFFICULTIES)
    ]


def difficulties(pace: RecordField, dials: Dials) -> tuple[Any, ...]:
    """For each level, pairs of a public member and its value."""
    wanted = pace, *(share.dial.wanted for share in dials.shares)
    named = {each.member.name: each for each in wanted}
    return tuple(
        tuple((named[key], Known(value)) for key, value in settings.items())
        for settings in DIFFICULTIES.values()
    )


def set_difficulty(levels: Any, level: int) -> None:
    """Turn the dials to EASY, MEDIUM or HARD."""
    if not take_settings(levels, level):
        refuse("Pass EASY, MEDIUM or HARD.")


def take_settings(choices: Any, chosen: int) -> bool:
    """Gives whether there is such a choice."""
    for number in range(len(choices)):
        if chosen == number:
            for setting in choices[number]:
                store(setting[1], setting[0])
            return True
    return False
