"""Mangled requests to the service, and mangled replies to the driver that calls one."""

import json
import math
import random

import pytest

import lapcraft as lc
from lapcraft.apps.serve.service import Service
from lapcraft.learn.logs.driver_columns import columns_of
from lapcraft.sim.remote.address import parse_address
from lapcraft.sim.remote.client import Client, ServiceFormat
from lapcraft.sim.remote.no_answer import NoAnswer
from tests.apps.serve.served import client_of, foreign, logged, refusal
from tests.faults.effort import EFFORT, SEED
from tests.fuzz import mutants
from tests.sim.remote.conftest import lockstep, mock, no_clock, plain_environment  # noqa: F401
from tests.sim.remote.rink import AZURE, COLUMNS, RINK, circler

WORDS = ("\ud800", "1e999", "-0", "1e-400", " 1 ", "infinity", "٣", "7", "9" * 5000, "\0")
ROUTES = ("/", "/docs", "/driver", "/health", "/openapi.json", "/predict/", "/%00", "/%ff", "/%0a")


def mangled(document, chance):
    if chance.random() < 0.25:
        return mutants.of_text(mutants.as_json(document), chance)
    return json.dumps(mutants.of_structure(document, chance, WORDS)).encode()


def questions(names):
    """A sound one for each form of each protocol, with its URL."""
    readings = dict.fromkeys(names, 1.5)
    one, record = {"readings": readings, "car_id": 7, "reset": False}, readings | {"car_id": "a"}
    table = {"ColumnNames": list(record), "Values": [[str(each) for each in record.values()]]}
    return [
        ("/predict", one),
        ("/predict", {"batch": [one, one | {"car_id": "b"}]}),
        (AZURE + "&outputs=all", {"Inputs": {"input1": table}}),
        (AZURE + "&format=swagger", {"Inputs": {"input1": [record]}}),
    ]


def no_constant(name):
    raise AssertionError(f"the reply holds {name}")


@pytest.mark.parametrize(
    ("make", "track"),
    [(logged, None), (foreign, None), (lambda: lc.load_driver("steady"), "oval")],
    ids=["logged", "foreign", "remembering"],
)
def test_the_service_answers_or_says_why_not(make, track):
    chance, statuses = random.Random(SEED), set()
    with client_of(make(), track and lc.load_track(track)) as client:
        sound = questions(each["name"] for each in client.get("/driver").json()["inputs"])
        for _ in range(50 * EFFORT):
            (url, question), method = chance.choice(sound), "POST"
            if chance.random() < 0.1:
                url = chance.choice((*ROUTES, url + "&format=%ff", url + "&api-version="))
                method = chance.choice(("GET", "POST", "PUT", "OPTIONS"))
            body = mangled(question, chance)
            response = client.request(method, url, content=body)
            statuses.add(response.status_code)
            if not response.is_success:
                assert refusal(response)[0][0] == "4", body
            elif method == "POST":
                json.loads(response.text, parse_constant=no_constant)
                assert not any(word in response.text for word in ("nan", "inf", "null")), body
        for url, question in sound:
            assert client.post(url, json=question).status_code == 200
    assert statuses >= {200, 400}


@pytest.mark.parametrize("route", ["", AZURE, AZURE + "&format=swagger"])
def test_a_reply_gives_controls_or_a_short_reason(mock, route):  # noqa: F811
    chance, said = random.Random(SEED), {"gas": 50, "stop": "0", "stering": 0.5}
    table = {"value": {"ColumnNames": list(said), "Values": [list(said.values())]}}
    results = {"Results": {"output1": [said] if "swagger" in route else table}}
    sound = results if route else {"steering": 0, "pedal": 0, "columns": said}

    def reply(_):
        if chance.random() < 0.8:
            return 200, mangled(sound, chance), {}
        body = mangled({"error": {"message": "No.", "details": [{"message": "Never."}]}}, chance)
        length = chance.choice(({}, {}, {"content-length": "x"}, {"content-encoding": "gzip"}))
        return chance.choice((201, 302, 400, 401, 404, 500, 999)), body, length

    columns, answers = columns_of(circler(columns=COLUMNS)), []
    client = Client(
        parse_address(mock(reply).url + route), ServiceFormat(columns.inputs, columns.outputs)
    )
    for _ in range(60 * EFFORT):
        try:
            answers.append(client.ask({"ray_0_m": 1.0, "ray_1_m": 2.0}, None, 60))
        except NoAnswer as error:
            assert len(str(error)) < 500
            assert str(error).isprintable()
    client.close()
    assert 0 < len(answers) < 60 * EFFORT
    assert all(-1 <= control <= 1 for controls in answers for control in controls)


def test_a_description_gives_a_race_or_a_short_reason(mock, lockstep):  # noqa: F811
    chance, sound = random.Random(SEED), Service(circler(columns=COLUMNS)).description()
    description = dict(sound)
    service = mock(lambda _: {"steering": 0.5, "gas": 50, "stop": 0, "stering": 1}, description)
    raced = 0
    for _ in range(6 * EFFORT):
        mutant = mutants.of_structure(sound, chance, WORDS)
        description.clear()
        description.update(mutant if isinstance(mutant, dict) else {})
        try:
            settings = {"rules.time_limit_s": 0.1}
            (result,) = lc.race(service.url, track=RINK, laps=1, settings=settings, patience_s=20)
        except lc.InputError as error:
            assert len(str(error)) < 1000, mutant
        else:
            raced += 1
            assert math.isfinite(result.distance_m), mutant
    assert raced
