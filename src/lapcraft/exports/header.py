"""The comment at the top of an exported class, which says how to wire it."""

import json
import math
import textwrap
from collections.abc import Sequence

import numpy as np

from lapcraft.compiler.printers.language import WIDTH, Language, paragraphs
from lapcraft.compiler.printers.wrapping import wrapped
from lapcraft.compiler.translate.program import Function
from lapcraft.exports.game_terms import describe, period_s, positive_side
from lapcraft.exports.plan import in_game_units
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import LEAST_PACE, Driver
from lapcraft.model.drivers.following import Follower
from lapcraft.model.drivers.plan import Plan

_TERM = 18


def header(driver: Driver, game: Game, language: Language, name: str, file: str) -> list[str]:
    """For the class with this name, in this file."""
    public = {each.name: each for each in language.program.functions if each.public}
    kind = driver.driver.kind
    source = f"for the car {_quoted(driver.car.name)}" if driver.has_car else "fitted to a log"
    code = *language.making(name, file), *language.calling(public.get("drive", public["decide"]))
    return paragraphs(
        _text(f"A Lapcraft {kind} driver, {source}. It needs nothing else. Make one for each car:"),
        _code(code),
        _text(language.conventions(name)),
        *(_about_drive(game, language, public["decide"]) if "drive" in public else []),
        *(_for_car(driver, game, language) if driver.has_car else _for_log(driver)),
    )


def _about_drive(game: Game, language: Language, decide: Function) -> list[list[str]]:
    up, turn = game.axes[-1], math.tau / game.radians_per_heading
    zero = f"{game.heading_zero_deg:.4g} degrees to the left of x" if game.heading_zero_deg else "x"
    terms = {
        "time": "The game's clock, in seconds.",
        "x, y": f"The x and the {up} of the car's position.",
        "heading": f"It is 0 along {zero}, and a full turn to the left adds {turn:.6g}.",
        "rivals": f"The x and {up} of each other car, if any, in the same order each time.",
    }
    return [
        _text("Call that at every physics step. It works out the speeds, and when to decide."),
        _terms(terms),
        _text("A game that has the car's speeds may instead call this:"),
        _code(language.calling(decide)),
    ]


def _for_car(driver: Driver, game: Game, language: Language) -> list[list[str]]:
    side, up, period = positive_side(game), game.axes[-1], period_s(driver)
    names = {each.name: language.name(each) for each in language.program.functions if each.public}
    names |= {each.name: language.name(each) for each in language.program.members if each.public}
    passed = {each.name: language.name(each) for each in language.program.functions[0].parameters}
    steps = "; this car takes only -1, 0 or 1" * (driver.car.controls == "three_way")
    terms = {
        "distances": "One for each of RAY_ANGLES, from where that ray starts to what it hits. For "
        "a miss, pass its range or more, a negative number or NaN.",
        "speed": "Along the car's nose, in units a second; negative when reversing.",
        "sideways_speed": f"Towards its {side}, in units a second.",
        "turn_rate": f"In radians a second; positive when turning {side}.",
    }
    measured = driver.car.measured_readings.values()
    terms |= {each.exported_name: describe(each, game) for each in measured}
    notes = [f"Call {names['reset']}() when a race starts, or the car is put somewhere else."]
    terms |= {"x": "The x of its position,", "y": f"and the {up}."}
    terms |= {"forward_x": "The x of the way that it faces,", "forward_y": f"and the {up}."}
    if isinstance(driver.driver, Follower):
        notes.append(
            f"First call {names['set_path']}(points, closed) with x, {up}, x, {up}... along "
            f"{driver.driver.LINE}. Until it has a path, both controls are 0."
        )
    else:
        notes.append(
            f"While {names['recovery']} is true, it backs out when stuck; so do not ask for "
            "decisions while the car is held still, as in a countdown."
        )
    notes.append(f"Set {names['pace']}, from {LEAST_PACE} to 1, at any time to slow it down.")
    backwards = "reverses" if driver.car.reverse_speed_mps else "stays still"
    go, stop = ("Positive", "negative") if game.pedal == "forward" else ("Negative", "positive")
    return [
        _text(
            f"Call that every {period:g} s (PERIOD_S), and hold the controls in between. One unit "
            f"is {game.scale:g} m. Seen from above, x points right and {up} points "
            f"{'down' if '-' in game.axes else 'up'}."
        ),
        _terms({passed[key]: text for key, text in terms.items() if key in passed}),
        _terms(
            {
                "steering": f"From -1 to 1; positive turns {game.steering}{steps}.",
                "pedal": f"From -1 to 1. {go} accelerates; {stop} brakes, and then {backwards}.",
            }
        ),
        *(_about_plans(driver.driver.plans, game, names) if isinstance(driver.driver, Ace) else []),
        _text(" ".join(notes)),
        *(_about_racing(names, up) if isinstance(driver.driver, Ace) else []),
    ]


def _about_racing(names: dict[str, str], up: str) -> list[list[str]]:
    return [
        _text(
            f"To race others by {names['decide']}, call {names['set_rivals']}(points) before each "
            f"decision, with x, {up}, x, {up}... of every other car. Either way, pass NaN for one "
            f"that is absent. It takes them to be {names['rival_length']} by "
            f"{names['rival_width']}."
        ),
        _text(
            f"At any time, pass this class's EASY, MEDIUM or HARD to {names['set_difficulty']}, "
            f"or set {names['pace']}, {names['aggression']}, {names['mistakes']} and "
            f"{names['catch_up']} yourself. It catches up with the rival that "
            f"{names['catch_up_to']} names, counting from 1; so put the player first. Give "
            f"each car its own {names['mistake_seed']}."
        ),
    ]


def _about_plans(plans: tuple[Plan, ...], game: Game, names: dict[str, str]) -> list[list[str]]:
    return [
        _text(
            f"It holds a plan of each of these levels, and drives no other. Set {names['level']} "
            "to choose. If it touches walls in the game, have it plan afresh with a larger "
            "driver.margin. Check that the game has each plan's line in these places:"
        ),
        *(
            _terms({f"{names['level']} {at}": _quoted(plan.track)} | _about_plan(plan, game))
            for at, plan in enumerate(plans)
        ),
    ]


def _about_plan(plan: Plan, game: Game) -> dict[str, str]:
    """Its places let a reader check that the game has the track where the plan has it."""
    line = in_game_units(plan, game)
    digits = max(0, 3 - int(math.log10(np.ptp(line, axis=0).max())))
    start, later, least, most = (
        "({:z.{digits}f}, {:z.{digits}f})".format(*point, digits=digits)
        for point in (line[0], line[len(line) // 10], line.min(axis=0), line.max(axis=0))
    )
    return {"its start": start, "a tenth along": later, "its bounds": f"{least} to {most}"}


def _for_log(driver: Driver) -> list[list[str]]:
    assert driver.columns
    inputs, outputs = driver.columns.inputs, driver.columns.outputs
    return [
        _text("Call that as often as the log had rows, with these columns in the log's own units:"),
        _terms({f"readings[{at}]": _quoted(each.name) for at, each in enumerate(inputs)}),
        _text("A reading that is not a finite number counts as 0. It gives these columns:"),
        _terms({each.means: _quoted(each.name) for each in outputs}),
    ]


def _code(lines: Sequence[str]) -> list[str]:
    return [part for line in lines for part in wrapped(f"    {line}", WIDTH - 3, "  ")]


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _text(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH - 4, break_on_hyphens=False)


def _terms(terms: dict[str, str]) -> list[str]:
    column = max(_TERM, 2 + max(map(len, terms)))
    return [
        f"  {term * (at == 0):{column}}{line}"
        for term, text in terms.items()
        for at, line in enumerate(textwrap.wrap(text, WIDTH - 6 - column, break_on_hyphens=False))
    ]
