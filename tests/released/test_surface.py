"""A change that breaks a released command, key, name or route fails here. An addition does not."""

import inspect
import re

import pytest

import lapcraft as lc
from lapcraft.apps.cli.track_options import FLAGS
from lapcraft.model.tracks.options import TrackOptions
from tests.docs.pages import PAGES, code_spans
from tests.released import surface

COMMANDS = dict(surface.command_table())


def test_every_promise_is_kept():
    promises = surface.promised()
    assert len(promises) > 1000
    assert surface.broken(promises, surface.offered()) == []


def race(drivers, laps=3, *, seed=1): ...
def with_more(drivers, laps=3, ghosts=False, *, seed=1, weather=None): ...
def reordered(drivers, ghosts=False, laps=3, *, seed=1): ...
def demanding(drivers, laps, *, seed=1): ...
def renamed(drivers, laps=3, *, seeds=1): ...
def reset_default(drivers, laps=3, *, seed=10): ...


@pytest.mark.parametrize(
    ("later", "lines"),
    [
        (with_more, []),
        (reordered, ["python race(drivers, laps)"]),
        (demanding, ["python race(drivers)", "python race laps = 3"]),
        (renamed, ["python race seed = 1"]),
        (reset_default, ["python race seed = 1"]),
    ],
)
def test_a_break_is_named_and_an_addition_is_not(later, lines):
    before, after = (list(surface.calls("race", function)) for function in (race, later))
    assert surface.broken(before, after) == lines


def test_adding_to_the_list_keeps_every_line_and_puts_new_ones_among_their_like():
    lines = surface.extended(["# remark", "a", "gone", "c"], ["a", "b", "c", "d"])
    assert lines == ["# remark", "a", "b", "gone", "c", "d"]


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() & lc.__all__))
def test_a_function_takes_its_commands_flags_by_their_names(name):
    flags = {
        flag[2:].replace("-", "_")
        for each in COMMANDS[name].params
        for flag in each.opts
        if flag[:2] == "--"
    }
    spelt = {"set": "settings", "from": "start_from"}
    arguments = inspect.signature(getattr(lc, name)).parameters
    assert "track_options" in arguments
    assert FLAGS.keys() == TrackOptions.model_fields.keys()
    of_a_policy = inspect.signature(lc.Policy).parameters.keys() & {"observations", "actions"}
    assert {spelt.get(flag, flag) for flag in flags} - {"json", *FLAGS, *of_a_policy} <= set(
        arguments
    )


@pytest.mark.parametrize("name", lc.__all__)
def test_the_manual_has_each_python_name_with_its_arguments(name):
    manual, thing = surface.manual("python.md"), getattr(lc, name)
    assert f"`{name}" in manual
    if inspect.isfunction(thing) or thing in (lc.Policy, lc.Problem, lc.Simulation):
        given = inspect.signature(thing).parameters.values()
        bare = [each.replace(annotation=each.empty, default=each.empty) for each in given]
        assert f"`{name}{inspect.Signature(bare)}`" in manual


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_flag(name):
    pages = "".join(map(surface.manual, ("commands.md", "tracks.md")))
    flags = [flag for each in COMMANDS[name].params for flag in each.opts + each.secondary_opts]
    assert [flag for flag in flags if flag[:2] == "--" and flag not in pages] == []


def test_the_manual_names_every_promised_key_column_and_choice():
    """A track's keys are there as flags, and `ray_0_m` stands for any ray."""
    spans = " ".join(span for page in PAGES for span in code_spans(page))
    words = set(re.findall(r"[\w,-]+", spans.replace(", ", " ")))
    words |= {word[2:].replace("-", "_") for word in words if word.startswith("--")}
    names = {
        re.split(r"[ .]", re.split(r" = | #", line)[0])[-1]
        for line in surface.promised()
        if re.match(r"(json|column|key|environment) ", line) and not line.endswith(" numbers")
    }
    assert len(names) > 300
    assert {re.sub(r"ray_\d_m", "ray_0_m", name) for name in names} - words == set()
