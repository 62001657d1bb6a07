"""Windows, as Python's and Microsoft's manuals describe it."""

import errno
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import lapcraft as lc
from lapcraft.learn.backends import workers
from tests.faults.test_writing import everything, export, imitate, record
from tests.learn.samples import train

FOR_GOOD = 10**9


@pytest.fixture
def held(tmp_path, monkeypatch):
    """For a file's name, how many more times it is refused, as an open one cannot be moved."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lapcraft.io.files.renaming.time.sleep", lambda _: None)
    refusals = Counter()

    def unless_held(real):
        def call(*paths, **options):
            for path in map(Path, paths):
                if refusals[path.name] and path.exists():
                    refusals[path.name] -= 1
                    raise PermissionError(errno.EACCES, "Access is denied", str(path))
            return real(*paths, **options)

        return call

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, unless_held(getattr(os, name)))
    return refusals


def run(version):
    train(seed=version, generations=2, out="out/deep", overwrite=True)


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (record, "log.csv"),
        (export, "driver.onnx"),
        (imitate, "driver.json"),
        (run, "driver.json"),
        (run, "recipe.toml"),
    ],
)
def test_a_held_file_is_waited_for_and_otherwise_nothing_changes(write, name, held):
    write(1)
    before, held[name] = everything(), FOR_GOOD
    with pytest.raises(lc.InputError, match=f"{name} cannot be replaced.*Close any program"):
        write(2)
    assert everything() == before
    held[name] = 30
    write(2)
    assert everything().keys() == before.keys()
    assert everything()[Path("out/deep", name)] != before[Path("out/deep", name)]


def generations_in_history():
    return len(Path("out/deep/history.csv").read_text().splitlines()) - 1


def test_a_held_history_stops_no_run_and_is_brought_up_to_date(held, caplog):
    train(generations=1, out="out/deep")
    held["history.csv"] = FOR_GOOD
    assert train(seed=2, generations=3, out="out/deep", overwrite=True).generations == 3
    assert caplog.text.count("history.csv cannot be replaced") == 1
    lc.train(out="out/deep", resume=True, generations=4, threads=1)
    assert lc.load_driver("out/deep") == train(seed=2, generations=4).driver
    assert generations_in_history() == 1
    held.clear()
    lc.train(out="out/deep", resume=True, threads=1)
    assert generations_in_history() == 4


@pytest.mark.parametrize("name", ["driver.json", "checkpoint.npz"])
def test_training_outlasts_a_file_that_is_held_through_several_saves(name, held, monkeypatch):
    def hold_for_a_while(row, _):
        held[name] = FOR_GOOD * (row["generation"] < 4)

    monkeypatch.setattr("lapcraft.learn.training.run.SAVE_EVERY_S", 0)
    monkeypatch.setattr("lapcraft.learn.training.run._MOST_TIME_SAVING", 1e9)
    made = train(generations=5, out="out/deep", progress=hold_for_a_while)
    assert (lc.load_driver("out/deep"), generations_in_history()) == (made.driver, 5)


def test_a_pool_has_no_more_workers_than_windows_allows(monkeypatch):
    def as_on_windows(count, *others):
        ProcessPoolExecutor(count, *others).shutdown()  # It refuses too many.
        counts.append(count)
        return ProcessPoolExecutor(1, *others)

    counts = []
    with closing(workers.Workers(1)), monkeypatch.context() as patch:
        patch.setattr(workers, "ProcessPoolExecutor", as_on_windows)
        workers.Workers(128).close()
        patch.setattr(sys, "platform", "win32")
        workers.Workers(128).close()
    assert counts == [128, 61]
