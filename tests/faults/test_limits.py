"""One more than each limit that the docs state is refused, before it takes any memory."""

import json
import re
import sys
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.apps.studio.app import make_app
from lapcraft.apps.studio.studio import Studio
from tests.apps.serve.served import client_of, refusal
from tests.learn.samples import SMALL
from tests.sim.remote.conftest import mock, plain_environment  # noqa: F401
from tests.sim.remote.rink import RINK, circler

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory in Linux's way")

SPARE_BYTES = 2**30


@pytest.fixture(autouse=True)
def capped(tmp_path, monkeypatch):
    import resource

    monkeypatch.chdir(tmp_path)
    usual = resource.getrlimit(resource.RLIMIT_AS)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES, usual[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, usual)
    assert list(tmp_path.iterdir()) == []


def race(drivers=1, **keys):
    lc.race([circler()] * drivers, track=RINK, **keys)


def record(minutes=1, **keys):
    lc.record(circler(), "log.csv", track=RINK, minutes=minutes, **keys)


def evaluate(drivers=1, tracks=1, **keys):
    lc.evaluate([circler()] * drivers, track=[RINK] * tracks, **keys)


def too_many_minutes():
    """A row is five numbers."""
    record(minutes=(60_000_000 // 5 + 1) * circler().decision_steps * 0.02 / 60)


LIMITS = {
    "race: drivers": (lambda: race(257), "256"),
    "race: laps": (lambda: race(laps=1001), "1,000"),
    "record: numbers": (too_many_minutes, "60,000,000"),
    "record: nudges": (lambda: record(nudges=61), "60"),
    "imitate: laps": (lambda: lc.imitate("log.csv", laps=101), "100"),
    "imitate: lead": (lambda: lc.imitate("log.csv", lead_rows=101), "100"),
    "train: threads": (lambda: lc.train(SMALL, threads=257, out="run"), "256"),
    "evaluate: drivers": (lambda: evaluate(257), "256"),
    "evaluate: tracks": (lambda: evaluate(tracks=1001), "1,000"),
    "evaluate: seeds": (lambda: evaluate(seeds=1001), "1,000"),
    "evaluate: rows": (lambda: evaluate(113, 177, seeds=1), "20,000"),
    "evaluate: runs": (lambda: evaluate(7, 143, seeds=1000), "1,000,000"),
    "Simulation: cars": (lambda: lc.Simulation(RINK, 1_000_001), "1,000,000"),
    "Simulation: a race": (lambda: lc.Simulation(RINK, 4097, race_size=4097), "4,096"),
    "Simulation: memory": (lambda: lc.Simulation(RINK, 10**6, driver="generalist"), "4 GB"),
    "parallel_env: cars": (lambda: lc.parallel_env(track=RINK, cars=4097), "4,096"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_library_names_the_limit(name):
    attempt, limit = LIMITS[name]
    with pytest.raises(lc.InputError, match=rf"\b{limit}\b"):
        attempt()


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("track generate --count 10001 --out many", "10,?000"),
        ("track generate --count 201 --png sheet.png", "200"),
        ("reproduce neurocars --seeds 1001", "1,000"),
    ],
)
def test_a_command_names_the_limit(line, limit, capsys):
    assert run(line.split()) == 2
    assert re.search(limit, capsys.readouterr().err)


def test_the_service_takes_a_request_at_each_limit_and_none_beyond():
    client = client_of(circler())
    one = {"readings": {"ray_0_m": 1, "ray_1_m": 1, "speed_mps": 1}}
    for beyond in (0, 1):
        nested = json.loads("[" * (14 + beyond) + "]" * (14 + beyond))
        bodies = {
            "BodyTooLarge": json.dumps(one).ljust(4 * 2**20 + beyond),
            "BatchTooLarge": json.dumps({"batch": [one] * (1000 + beyond)}),
            "InvalidJson": json.dumps({"readings": one["readings"] | {"spare": nested}}),
            "InvalidShape": json.dumps(one | {"car_id": "x" * (100 + beyond)}),
        }
        for detail, body in bodies.items():
            response = client.post("/predict", content=body)
            assert refusal(response)[0].endswith(detail) if beyond else response.is_success


def test_a_reply_of_over_a_mebibyte(mock):  # noqa: F811
    with pytest.raises(lc.InputError, match="over 1,048,576 bytes"):
        lc.race(mock(lambda _: b'{"steering": 0}'.ljust(2**20 + 1)).url, track="oval")


def test_an_upload_of_over_64_megabytes(tmp_path):
    with Studio(tmp_path) as studio:
        client = TestClient(make_app(studio, "t"), base_url="http://127.0.0.1:8765")
        response = client.post("/files?name=a.csv&token=t", content=iter([b"1" * 2**26, b"1"]))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")
