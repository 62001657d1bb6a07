"""Every page's commands and Python work, in order, in an empty folder.

`sh` blocks have a command to a line, with no pipes or variables. A page's `python` blocks share
their names. A block that begins with `# NAME.toml` or `# NAME.py` is saved as that file.
`samples.py` has the inputs that pages may name, and `exceptions.py` the lines that are not run.
"""

import os
import sys
from pathlib import Path

import pytest

import lapcraft as lc
from tests.docs.pages import PAGES, Block, blocks, name_of
from tests.docs.reader import Reader, cutting_short

WITH_CODE = [page for page in PAGES if {"sh", "python"} & {each.language for each in blocks(page)}]


def the_games_cars_lapped():
    cars = sys.modules["game"].Car.made
    return len(cars) == 3 and all(car.laps >= 2 and not car.hits for car in cars)


OUTCOMES = {
    "docs/guides/game.md": lambda _: the_games_cars_lapped(),
    "docs/python.md": lambda printed: (
        printed.count("ended='finished'") >= 2 and "(400, 400, 3)" in printed
    ),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("samples")


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("LAPCRAFT_API_KEY", raising=False)
    for name in ("train", "record", "evaluate"):
        monkeypatch.setitem(vars(lc), name, cutting_short(getattr(lc, name)))


@pytest.mark.parametrize("page", WITH_CODE, ids=name_of)
def test_a_page_works_as_written(page, store, capsys):
    with Reader(name_of(page), store) as reader:
        for block in blocks(page):
            reader.follow(block)
    if outcome := OUTCOMES.get(name_of(page)):
        assert outcome(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lapcraft reproduce togelius --seed-count 3", "No such option"),
        ("lapcraft train --device cuda --seconds soon", "badparameter"),
        ("lapcraft track draw oval", "no such command"),
        ("lapcraft race runs/mine", "assert"),
        ("lapcraf race steady", "neither run nor listed"),
    ],
)
def test_a_wrong_line_fails_even_if_it_is_not_run(line, message, store):
    with pytest.raises(Exception, match=r"README\.md:7") as caught:
        Reader("README.md", store).follow(Block("sh", f"{line}\n", 7))
    assert message in f"{caught.typename.lower()} {caught.value}"
