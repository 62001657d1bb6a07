"""A full disk, Ctrl-C or a kill at each write in turn: the old result or the new one is left."""

import errno
import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.io import files
from tests.learn.samples import SMALL, contents, train
from tests.sim.remote.rink import RINK, circler

TIMED = ("checkpoint.npz", "history.csv", "report.html")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything():
    """Each folder and file, hidden or not."""
    return dict.fromkeys(Path("out").rglob("*")) | contents("out")


def untimed(found):
    return {path: data for path, data in found.items() if path.name not in TIMED}


def fail_at(patch, moment, owner, name, fault):
    """From that call on."""
    calls, real = itertools.count(), getattr(owner, name)
    patch.setattr(owner, name, lambda *how: fault() if next(calls) >= moment else real(*how))


def fill():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def record(version):
    lc.record(circler(), "out/deep/log.csv", track=RINK, minutes=0.01 * version, overwrite=True)


def export(version):
    lc.export(
        circler(recovery=False), "onnx", "out/deep/driver.onnx", scale=version, overwrite=True
    )


def imitate(version):
    if not Path("log.csv").exists():
        rows = (f"{row % 7},{row % 11},{(row % 7 - row % 11) / 11}" for row in range(1500))
        Path("log.csv").write_text("\n".join(["ray_0,ray_1,steering", *rows]))
    lc.imitate("log.csv", model="linear", lead_rows=version, out="out/deep", overwrite=True)


@pytest.mark.parametrize(
    ("write", "replacing"), [(record, False), (record, True), (export, True), (imitate, True)]
)
def test_a_full_disk_changes_nothing(write, replacing, monkeypatch):
    if replacing:
        write(1)
    before = everything()
    for moment in itertools.count():
        with monkeypatch.context() as patch:
            fail_at(patch, moment, os, "fsync", fill)
            try:
                write(2)
                break
            except OSError as error:
                assert error.filename.startswith(str(Path("out/deep")))
                assert "Free some space" in error.strerror
        assert (everything(), Path("out").exists()) == (before, replacing)
    assert moment > 1
    assert everything() != before


def test_a_training_on_a_full_disk_keeps_the_old_run_or_a_new_one_that_resumes(monkeypatch, capsys):
    monkeypatch.setattr("lapcraft.learn.training.run.write_run_report", lambda *_: None)
    train(seed=2, generations=2, out="out")
    new = untimed(everything())
    train(track=["hangar", "hangar"], generations=1, out="out", overwrite=True)
    old, kept = everything(), []
    shutil.copytree("out", "old")
    line = ["train", str(SMALL), "--seed=2", "--generations=2", "--threads=1", "--out=out"]
    for moment in itertools.count():
        with monkeypatch.context() as patch:
            fail_at(patch, moment, os, "fsync", fill)
            if not (status := run([*line, "--overwrite"])):
                break
        said = capsys.readouterr().err
        assert status == 1
        assert "cannot be written (No space left on device). Free some space" in said
        kept.append("old" if everything() == old else "new")
        assert ("is unchanged" if kept[-1] == "old" else "--resume --out out") in said
        if kept[-1] == "new":
            lc.train(out="out", resume=True, threads=1)
            assert untimed(everything()) == new
            shutil.rmtree("out")
            shutil.copytree("old", "out")
    assert set(kept) == {"old", "new"}


def test_the_driver_is_saved_when_only_the_checkpoint_does_not_fit(monkeypatch):
    def fill_up(*_):
        monkeypatch.setattr("numpy.savez", lambda *_, **__: fill())

    with pytest.raises(OSError, match="checkpoint"):
        train(out="out", progress=fill_up)
    assert lc.load_driver("out") == train().driver != train(generations=1).driver


def test_a_run_that_cannot_begin_leaves_no_folder(monkeypatch):
    fail_at(monkeypatch, 1, os, "fsync", fill)
    assert run(["train", str(SMALL), "--threads=1"]) == 1
    assert list(Path().iterdir()) == []


def write_three(text):
    with files.together(Path("out/key")):
        for name in ("key", "a", "b"):
            files.write_text(Path("out", name), text)


def test_a_kill_among_the_renames_leaves_no_mixture_and_nothing_to_vouch_for_a_part(monkeypatch):
    write_three("old")
    replace, seen = Path.replace, []

    def look_and_replace(partial, target):
        seen.append({path.name: path.read_text() for path in Path("out").glob("[!.]*")})
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", look_and_replace)
    write_three("new")
    assert seen[0] == dict.fromkeys(("key", "a", "b"), "old")
    assert len(seen) > 3
    assert all("key" not in each and len({*each.values()}) < 2 for each in seen[1:])


def test_ctrl_c_waits_for_the_renames(monkeypatch):
    usual, replace = signal.signal(signal.SIGINT, signal.default_int_handler), Path.replace
    monkeypatch.setattr(
        Path, "replace", lambda *paths: signal.raise_signal(signal.SIGINT) or replace(*paths)
    )
    with pytest.raises(KeyboardInterrupt):
        write_three("new")
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    assert list(everything().values()) == [b"new"] * 3


def test_what_a_kill_left_is_removed_once_it_can_have_no_writer(tmp_path):
    old, fresh, foreign = (tmp_path / f".{each * 12}.partial" for each in "01z")
    for path in (old, fresh, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    files.write_text(tmp_path / "new", "text")
    assert set(tmp_path.iterdir()) == {fresh, foreign, tmp_path / "new"}


@pytest.mark.parametrize("write", [record, export, imitate, lambda _: train(out="out/deep")])
def test_a_place_that_cannot_be_written_is_bad_input(write):
    Path("out").write_text("A file is in the folder's way.")
    with pytest.raises(lc.InputError, match=r"deep.*cannot be written .* Choose another place"):
        write(1)
