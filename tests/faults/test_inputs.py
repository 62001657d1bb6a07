"""No command replaces a file that it reads, by whatever way it came to read it."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.model.tracks.writers import write_track
from tests.learn.samples import SMALL, contents, train
from tests.model.tracks.pictures.painting import BLACK, CIRCUIT, WHITE, paint
from tests.sim.remote.rink import RINK, circler

LONG_WORK = (
    "lapcraft.model.ideal.ideal_lap",
    "lapcraft.learn.evaluation.evaluate.EvaluationPlan",
    "lapcraft.learn.recording.record.drive",
    "lapcraft.learn.imitation.imitate.fit",
    "lapcraft.learn.racing.race._runs",
    "lapcraft.learn.training.run.Training.learn",
)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("maps").mkdir()
        scan = paint([(CIRCUIT.buffer(27), BLACK), (CIRCUIT.buffer(25), WHITE)], ground=(205,) * 3)
        for name in ("maps/berlin.png", "moved.pgm"):
            scan.convert("L").save(name)
        Path("maps/berlin.yaml").write_text("image: berlin.png\nresolution: 0.05\n")
        Path("moved.yaml").write_text("image: /old/home/moved.png\nresolution: 0.05\n")
        for name in ("line.csv", "maps/berlin.csv"):
            write_track(lc.load_track("hangar"), Path(name))
        Path("base.toml").write_text('tracks = ["line.csv"]\ncar = "car.toml"\n')
        Path("car.toml").write_text('preset = "mini"\n')
        Path("mine.toml").write_text('extends = "base.toml"\n')
        Path("again.toml").write_text('extends = "run"\n')
        for name in ("driver.json", "pilot.lapcraft.json"):
            circler().save(name)
        train(generations=1, out="run")
        lc.record(circler(), "log.csv", track=RINK, minutes=1)
        lc.imitate("log.csv", model="linear", laps=1, out="pupils")
    return folder


@pytest.fixture
def here(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("link").symlink_to("maps", target_is_directory=True)
    Path("soft.png").symlink_to("maps/berlin.png")
    Path("car.csv").symlink_to("car.toml")
    Path("base.csv").symlink_to("base.toml")
    Path("notes.toml").symlink_to("log.lapcraft.json")
    os.link("maps/berlin.png", "hard.png")


@pytest.mark.parametrize(
    "line",
    [
        "track show maps/berlin.yaml --png maps/berlin.png",
        "track show maps/berlin.yaml --png link/berlin.png",
        "track show link/berlin.yaml --png maps/../maps/berlin.png",
        "track show maps/berlin.yaml --png new/../maps/berlin.png",
        "track show maps/berlin.yaml --png soft.png",
        "track show maps/berlin.yaml --png hard.png",
        "track show moved.yaml --png moved.png",
        "track show line.csv --raceline line.csv",
        "track show hangar --car car.toml --raceline car.csv",
        "track convert line.csv ./line.csv --overwrite",
        "evaluate driver.json --track line.csv --csv line.csv",
        "evaluate driver.json --track maps --csv maps/berlin.csv",
        "record teacher --minutes 1 --recipe mine.toml --out line.csv --overwrite",
        "record teacher --minutes 1 --recipe mine.toml --out base.csv --overwrite",
        "record teacher --minutes 1 --recipe mine.toml --out car.csv --overwrite",
        "record pilot.lapcraft.json --minutes 1 --track line.csv --out pilot.csv --overwrite",
        "record run --minutes 1 --out run/history.csv --overwrite",
        "imitate log.csv --track pupils/tracks/1.json --out pupils --overwrite",
        "car fit log.csv --like car.toml --out car.toml --overwrite",
        "car fit log.csv --out notes.toml --overwrite",
        "race driver.json --track line.csv --trace line.csv",
        "race steady --track hangar --car car.toml --trace car.csv",
        "race pupils --track hangar --replay pupils/report.html",
        "export driver.json --to js --out driver.json --overwrite",
        "export run --to js --out run/recipe.toml --overwrite",
        "export run --to html --out run/report.html --overwrite",
        "train run --out run --overwrite",
        "train --from run --out run --overwrite",
        "train --track run/tracks/1.json --reverse --out run --overwrite",
        "train again.toml --out run --overwrite",
    ],
)
def test_an_output_that_is_an_input_is_refused_before_the_work(line, here, capsys, monkeypatch):
    for name in LONG_WORK:
        monkeypatch.setattr(name, lambda *_, **__: pytest.fail("The work began."))
    before = contents(".")
    assert run([*shlex.split(line), "--json"]) == 2
    assert "is being read" in json.loads(capsys.readouterr().out)["error"]["message"]
    assert contents(".") == before


def test_python_calls_keep_their_inputs_too(here):
    before = contents(".")
    for call in (
        lambda: lc.race("driver.json", track="line.csv", trace="line.csv"),
        lambda: lc.export("run", "html", "run/report.html", overwrite=True),
        lambda: lc.train(start_from="run", out="run", overwrite=True),
    ):
        with pytest.raises(lc.InputError, match="is being read"):
            call()
    assert contents(".") == before


def test_a_view_may_be_made_again_beside_its_input(here):
    for _ in range(2):
        assert run(["track", "show", "maps/berlin.yaml", "--raceline", "maps/fast.csv"]) == 0
        lc.evaluate("run", seeds=1, laps=1, csv="run/table.csv")


def test_a_session_may_save_over_what_an_earlier_call_read(here):
    lc.evaluate("driver.json", track="line.csv", seeds=1, laps=1)
    lc.load_driver("driver.json").model_copy(update={"pace": 0.5}).save("driver.json")
    assert lc.load_driver("driver.json").pace == 0.5

    def keep_the_latest(*_):
        lc.load_driver("driver.json")
        lc.load_driver("run").save("driver.json")

    lc.train(SMALL, out="run", resume=True, generations=2, threads=1, progress=keep_the_latest)
    assert lc.load_driver("driver.json") == lc.load_driver("run")
