"""`--cluster`, on real processes. Tests that kill them come last, so that few are started."""

import gc
import json
import shutil
import socket
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.backends.cluster import cluster as connection
from lapcraft.learn.backends.cluster import connect as connecting
from lapcraft.learn.backends.cluster.backend import backend_at
from lapcraft.learn.backends.cluster.cluster import ClusterLost, RemoteCall
from lapcraft.learn.backends.cluster.connect import connect
from lapcraft.learn.backends.cluster.worker import forget
from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training import run as training
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.studies.catalogue import STUDIES
from tests.learn.backends.cluster.machines import Machines, wait_until
from tests.learn.samples import SMALL, contents
from tests.studies import jobs, rain

VARIED = {
    "tracks": ["hangar", "oval"],
    "variety": {"mirrored": True, "generated": 1, "fresh_every": 3, "per_generation": 4},
    "randomised": [{"name": "car.friction", "low": 0.8, "high": 1.1, "relative": True}],
    "schedule.changes": [{"generation": 3, "settings": {"rules.time_limit_s": 5}}],
}
TRAFFIC = {
    "opponents": [{"source": "cautious", "count": 2}],
    "tracks": ["parkland"],
    "trials.obstacles": 3,
    "trials.check_laps": 1,
    "trials.starts": 6,
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    machines = Machines(tmp_path_factory.mktemp("machines"))
    yield machines
    machines.kill()
    # Dask's lost tasks print tracebacks when they are collected. If that falls inside a later
    # test's `ast.parse`, Python 3.11 raises a SystemError.
    gc.collect()


@pytest.fixture
def machines(shared):
    return shared.ready(ann=1, bob=2)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(out, **how):
    result = lc.train(SMALL, out=out, **{"threads": 1, "generations": 4, **how})
    return Path(out, "driver.json").read_bytes(), result.car_steps, result.results


def test_training_gives_the_same_bytes_and_scores_nothing_here(machines, monkeypatch):
    alone, drive = train("alone", settings=VARIED), Trials.drive

    def only_one_check(trials, due, genomes):
        assert [trial.kind for trial in due] == ["race"]
        return drive(trials, due, genomes)

    monkeypatch.setattr(Trials, "drive", only_one_check)
    assert train("far", settings=VARIED, cluster=machines.address) == alone


@pytest.mark.parametrize("tracks", [["oval"], ["oval", "hillclimb"]], ids=["one", "two"])
def test_a_rehearsal_gives_the_same_notes(machines, tracks):
    how = {"track": tracks, "generations": 6, "threads": 1}
    how["settings"] = {"driver.margin": 1, "trials.probes.rounds": [], "optimiser.population": 64}
    alone, far = (lc.train("ace", **how, cluster=at) for at in (None, machines.address))
    assert any(alone.driver.driver.offsets)
    assert (far.driver, far.car_steps) == (alone.driver, alone.car_steps)


@pytest.mark.parametrize("settings", [{"rules.time_limit_s": 60}, TRAFFIC], ids=["laps", "traffic"])
def test_split_genomes_give_the_same_outcomes_and_tracks_go_once(machines, settings):
    job, first = load_job(SMALL, settings=settings), Position(0, (0,))
    here = RecipePlan(job, 1).trials(first)
    genomes = np.random.default_rng(1).normal(size=(50, here.genes.size))
    expected = here.score(genomes, 1).outcomes[0]
    with backend_at(machines.address, 1) as backend:
        far, meter, sent = RecipePlan(job, 1, backend).trials(first), backend.cluster.meter, []
        backend.expect(far)
        parcels = meter.sent_bytes
        for again in range(4):
            if again == 3:  # As if each worker had been restarted at its old address.
                backend.cluster.tell_all(partial(forget, backend.run))
            before = meter.sent_bytes
            for ours, theirs in zip(expected, far.score(genomes, 1).outcomes[0], strict=True):
                np.testing.assert_array_equal(ours, theirs, strict=True)
            sent.append(meter.sent_bytes - before)
    assert far.car_steps == 4 * here.car_steps
    assert max(sent[:3]) < genomes.nbytes + 3000 < parcels / 2 < sent[3]


def test_evaluate_and_reproduce_write_the_same_files(machines, monkeypatch):
    monkeypatch.setitem(STUDIES, "rain", rain.__name__)
    for folder, flag in (("alone", []), ("far", ["--cluster", machines.address])):
        study = ["reproduce", "rain", "--seeds", "2", "--out", folder]
        table = ["evaluate", "generalist", "cautious", "--track", "oval", "--seeds", "3"]
        for command in (study, [*table, "--laps", "1", "--csv", f"{folder}/rows.csv"]):
            assert run([*command, "--threads", "1", *flag]) == 0
    alone, far = ({p.name: b for p, b in contents(Path(f)).items()} for f in ("alone", "far"))
    assert far == alone and {"rows.csv", "seeds.csv"} <= far.keys()


def test_batches_keep_their_jobs_places_and_a_jobs_own_error_comes_back(machines):
    with connect(machines.address) as cluster:
        squares = cluster.in_batches([partial(jobs.square, n) for n in range(101)])
        assert dict(squares) == {n: n * n for n in range(101)}
        assert cluster.meter.calls < 30
        with pytest.raises(lc.InputError, match="No such gene"):
            list(cluster.each([jobs.refuse]))
        with pytest.raises(FileNotFoundError):
            list(cluster.each([Path("nowhere").read_text]))


def test_a_worker_with_another_version_is_refused_by_name(machines, tmp_path, capsys):
    (info := tmp_path / "other" / "lapcraft-0.0.1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lapcraft\nVersion: 0.0.1\n")
    machines.start_worker("old", first_on_path=info.parent)
    try:
        machines.wait_for("old")
        assert run(["train", str(SMALL), "--cluster", machines.address, "--out", "run"]) == 2
    finally:
        machines.kill("old")
    said = capsys.readouterr().err
    assert 'Worker "old" (tcp://127.0.0.1:' in said and "has Lapcraft 0.0.1, and this" in said
    assert not Path("run").exists()


def test_so_is_one_with_other_sources_that_joins_later(machines, tmp_path):
    copy = tmp_path / "other" / "lapcraft"
    shutil.copytree(Path(lc.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    with (copy / "sim/engine" / "step.py").open("a") as source:
        source.write("FASTER = True\n")
    with connect(machines.address) as cluster:
        before = set(cluster.threads())
        machines.start_worker("edited", first_on_path=copy.parent)
        try:
            wait_until(lambda: set(cluster.threads()) - before, "the new worker")
            (newcomer,) = set(cluster.threads()) - before
            with pytest.raises(lc.InputError, match=r'Worker "edited" .* has Lapcraft sources'):
                list(cluster.answers([RemoteCall(partial(jobs.square, 2), newcomer)] * 2))
        finally:
            machines.kill("edited")


def test_a_killed_worker_costs_only_time_and_a_lost_scheduler_leaves_a_run_that_resumes(
    machines, monkeypatch, capsys
):
    alone = train("alone", generations=8)
    monkeypatch.setattr(training, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(training, "_MOST_TIME_SAVING", np.inf)
    advance = training.Training.advance

    def advance_among_faults(self):
        if self.evolution.generation in (2, 5):
            # It is frozen first, so that it dies with this generation's work in hand.
            name = "bob" if self.evolution.generation == 2 else "scheduler"
            psutil.Process(machines.processes[name].pid).suspend()
            threading.Timer(0.3, machines.kill, [name]).start()
        advance(self)

    command = ["train", str(SMALL), "--generations", "8", "--threads", "1", "--out", "run"]
    with monkeypatch.context() as faulty:
        faulty.setattr(training.Training, "advance", advance_among_faults)
        assert run([*command, "--cluster", machines.address, "--json"]) == 1
    message = json.loads(capsys.readouterr().out)["error"]["message"]
    machines.kill()
    assert "Lost the scheduler" in message and "`lapcraft train --resume --out run`" in message
    assert len(Path("run/history.csv").read_text().splitlines()) == 1 + 5
    assert train("run", generations=8, resume=True) == alone


def test_a_local_cluster_listens_on_loopback_only_and_leaves_nothing(monkeypatch):
    def listening(processes):
        sockets = (each for process in processes for each in process.net_connections())
        return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}

    me = psutil.Process()
    others, open_before = set(me.children()), listening([me])
    with connect("local", 1) as cluster:
        assert list(cluster.each([partial(jobs.square, 7)])) == [(0, 49)]
        started = [p for p in set(me.children()) - others if listening([p])]
        assert len(started) == 1
        assert {each.ip for each in listening([me, *started]) - open_before} == {"127.0.0.1"}

        cluster._client.retire_workers(cluster.threads())
        monkeypatch.setattr(connection, "PATIENCE_S", 2)
        with pytest.raises(ClusterLost, match="has had no worker for 2 s"):
            list(cluster.each([partial(jobs.square, 7)]))
    assert not psutil.wait_procs(started, timeout=30)[1]


def test_an_address_where_nothing_listens(monkeypatch):
    monkeypatch.setattr(connecting, "CONNECT_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as freed:
        address = f"tcp://127.0.0.1:{freed.getsockname()[1]}"
    with pytest.raises(lc.InputError, match=f"No Dask scheduler answers at {address}"):
        train("run", cluster=address)
    assert not Path("run").exists()


@pytest.mark.parametrize("address", ["", "locale", "127.0.0.1:99999", "http://127.0.0.1:1", 8786])
def test_what_is_no_address_is_refused_before_dask_is_needed(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(lc.InputError, match="expected a Dask scheduler's address"):
        train("run", cluster=address)


def test_without_dask_the_error_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(lc.InputError, match=r"\[cluster\] extra.*\n.*pip install"):
        train("run", cluster="local")
