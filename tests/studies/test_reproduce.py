"""`lapcraft reproduce`, on a small study of its own."""

import csv
import json
import shlex
import statistics
from functools import partial

import pytest

from lapcraft.apps.cli.main import run
from lapcraft.studies.catalogue import STUDIES, reproduce
from lapcraft.studies.lab import Lab
from tests.learn.samples import contents
from tests.studies import jobs, rain


@pytest.fixture
def lapcraft(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(STUDIES, "rain", rain.__name__)

    def command(line, status=0):
        found = run(["reproduce", *shlex.split(line)])
        printed = capsys.readouterr()
        assert found == status, printed
        return json.loads(printed.out) if "--json" in line else printed

    return command


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_files_hold_each_seeds_own_numbers_whatever_the_workers(lapcraft, tmp_path):
    result = lapcraft("rain --seeds 3 --first-seed 1001 --threads 2 --out two --json")
    lapcraft("rain --seeds 3 --first-seed 1001 --threads 1 --out one --json")
    for path, written in contents(tmp_path / "two").items():
        assert written == (tmp_path / "one" / path.name).read_bytes()

    assert (result["seeds"], result["enough_seeds"]) == ([1001, 1002, 1003], False)
    keys = "holds", "reason", "calibrated", "calibrated_holds", "natural_setting"
    assert [[claim[key] for key in keys] for claim in result["claims"]] == [
        [True, None, False, None, None],
        [False, "Wet.", False, None, None],
        [False, "Wet.", True, True, "0.1%"],
    ]
    direct = {s: rain.drive(s, rain.FRICTIONS["dry"], 30).progress_m[-1] for s in result["seeds"]}
    assert len(set(direct.values())) == 3
    subject = "Rain is harmless (calibrated)", "dry"
    dry = [r for r in rows(tmp_path / "two/seeds.csv") if (r["subject"], r["quantity"]) == subject]
    assert {int(row["seed"]): float(row["value"]) for row in dry} == direct
    cell = rows(tmp_path / "two/tables.csv")[0]
    assert (cell["row"], cell["column"], cell["unit"]) == ("dry", "driven", "m")
    assert float(cell["value"]) == pytest.approx(statistics.mean(direct.values()))
    assert float(cell["deviation"]) == pytest.approx(statistics.stdev(direct.values()))
    claim = rows(tmp_path / "two/claims.csv")[1]
    assert (claim["claim"][:2], claim["published"], claim["holds"]) == ("'=", "'+0", "false")


def test_it_prints_the_verdicts_and_never_overwrites_unasked(lapcraft, tmp_path):
    printed = lapcraft("Rain --seeds 2 --threads 1")
    for part in ("HOLDS", "Rain slows it", "less far", "in 2 of 2 seeds", "FAILS", "friction"):
        assert part in printed.out
    assert printed.out.count("likely why") == 2
    assert "FAILS         Rain is harmless [calibrated]" in printed.out
    assert "calibrated  holds with a <i>wide</i> margin" in printed.out
    assert "1 of 3, and 1 more only when calibrated" in printed.out
    assert "2 seeds are too few" in printed.out
    assert "0 of 4 jobs" in printed.err

    before = contents(tmp_path)
    assert lapcraft("rain --out studies/rain --json", 2)["error"]["code"] == "exists"
    assert (
        lapcraft("rain --seeds 1 --threads 1 --json")["report_path"] == "studies/rain-2/study.html"
    )
    assert before.items() <= contents(tmp_path).items()
    lapcraft("rain --seeds 1 --threads 1 --out studies/rain --overwrite")
    assert {row["seed"] for row in rows(tmp_path / "studies/rain/seeds.csv")} == {"1"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("togelus", 'Did you mean "togelius"?'),
        ("rain --seeds 0", "from 1 to 1,000"),
        ("rain --seeds 1001", "from 1 to 1,000"),
        ("rain --first-seed -1", "first seed"),
        ("rain --threads 0", "threads"),
        ("rain --out file", "is a file"),
        ("rain --out file/below", "cannot be written"),
        ("rain --out ''", "empty"),
    ],
)
def test_bad_input_is_refused_before_any_work(lapcraft, tmp_path, line, said):
    (tmp_path / "file").write_text("mine")
    printed = lapcraft(line, 2)
    assert said in printed.err
    assert "jobs" not in printed.err
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_progress_adds_up_over_a_studys_stages():
    lab, shares = Lab(2, first_seed=3), []
    lab.progress = lambda share, words: shares.append(share)
    assert lab.run({"square": jobs.square}, share=0.2) == {"square": [9, 16]}
    powers = lab.run({base: partial(pow, base) for base in (2, 10)}, share=0.8)
    assert powers == {2: [8, 16], 10: [1000, 10000]}
    assert shares == pytest.approx([0, 0.1, 0.2, 0.2, 0.4, 0.6, 0.8, 1])


def test_a_tiny_lab_runs_a_study_small(lapcraft):
    tiny, full = (reproduce("rain", Lab(1, tiny=tiny)).claims[0] for tiny in (True, False))
    assert 0 < 5 * tiny.samples[0].mean < full.samples[0].mean
