"""What each protocol answers, and what it refuses."""

import csv
import json
import re

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.serve import limits
from lapcraft.apps.serve.memories import CarKey, CarMemories
from lapcraft.apps.serve.refusals import Refusal
from lapcraft.sim.engine.answers import MOTION, POSE
from tests.apps.serve.served import AZURE, READINGS, client_of, foreign, logged, refusal

TRACK = lc.load_track("parkland")


@pytest.fixture(scope="module")
def client():
    return client_of(logged())


def table(names, *rows):
    return {"Inputs": {"input1": {"ColumnNames": [*names], "Values": rows}}, "GlobalParameters": {}}


def test_a_logs_names_and_units_go_in_and_come_out(client):
    assert client.post("/predict", json={"readings": READINGS | {"lap": None}}).json() == {
        "steering": -0.5,
        "pedal": 0.25,
        "columns": {"AccLvl": 25, "BreakLvl": 0, "stering": -1.5},
    }
    near_and_fast = {"distfr": "199", "distfl": 3.4028235e38, "FrwdVel": -2.5}
    batch = [{"readings": near_and_fast}, {"readings": READINGS}]
    first, second = client.post("/predict", json={"batch": batch}).json()["answers"]
    assert (first["steering"], second["steering"]) == (1, -0.5)
    assert first["columns"] == {"AccLvl": 0, "BreakLvl": 75, "stering": 3}
    assert client.post("/predict", json={"batch": []}).json() == {"answers": []}


def test_a_foreign_log_has_no_car_and_no_range():
    client = client_of(foreign())
    answer = client.post("/predict", json={"readings": {"a": 1.7e18, "b": -5}}).json()
    assert (answer["steering"], answer["columns"]) == (0.5, {"steering": 85})
    told = client.get("/driver").json()
    assert (told["car"], told["rules"], told["decision_period_s"]) == (None, None, None)
    assert [(each["name"], each["unit"]) for each in told["inputs"]] == [("a", None), ("b", None)]


def test_readings_that_overflow_never_give_nan():
    client = client_of(foreign(kind="linear", weights=[0, 100, -100, 0, 100, 100]))
    response = client.post("/predict", json={"readings": {"a": 9e29, "b": 9e29}})
    assert response.status_code == 400 or abs(response.json()["steering"]) <= 1


@pytest.mark.parametrize(("name", "pace"), [("generalist", 1), ("generalist", 0.7), ("steady", 1)])
def test_it_answers_as_it_drives_however_the_cars_are_batched(name, pace):
    driver = lc.Driver(**lc.load_driver(name).model_dump() | {"pace": pace})
    client, sim = client_of(driver, TRACK), lc.Simulation(TRACK, 3, driver=driver, start="moving")
    random, errors = np.random.default_rng(1), []
    for _ in range(25):
        values = np.hstack([sim.poses, sim.velocities, sim.readings]).tolist()
        names, order = (*POSE, *MOTION, *sim.sensor_names), random.permutation(3).tolist()
        asked = [{"readings": dict(zip(names, values[n], strict=True)), "car_id": n} for n in order]
        answers = [client.post("/predict", json=asked[0]).json()]
        answers += client.post("/predict", json={"batch": asked[1:]}).json()["answers"]
        sim.step()
        for control in ("steering", "pedal"):
            errors += list(sim._fleet.field(control)[order] - [each[control] for each in answers])
    assert np.quantile(np.abs(errors), 0.9) <= 2e-3 * (name == "steady")


def test_memory_is_by_car_and_survives_a_refusal():
    client = client_of(lc.load_driver("steady"), TRACK)
    told = client.get("/driver").json()
    readings = {each["name"]: each["range_m"] or 3 for each in told["inputs"]}

    def ask(**keys):
        return client.post("/predict", json={"readings": readings, **keys}).json()

    fresh = [ask(car_id="a") for _ in range(3)]
    assert told["remembers"] and fresh[0] != fresh[1] != fresh[2]
    assert ask() == ask() == ask(car_id=7) == ask(car_id="a", reset=True) == fresh[0]
    twice = [{"readings": readings, "car_id": car} for car in (7.0, "7")]
    assert "DuplicateCar" in refusal(client.post("/predict", json={"batch": twice}))[0]
    assert ask(car_id="7") == fresh[1]
    by_azure = client.post(AZURE, json=table([*readings, "car_id"], [*readings.values(), "7"]))
    assert f'[["{fresh[2]["steering"]}"]]' in by_azure.text

    random = np.random.default_rng(2)
    for wild in random.choice([-1e9, -1e4, 0, 1e-30, 1, 1e4, 1e9], (100, len(readings))):
        answer = ask(readings=dict(zip(readings, wild.tolist(), strict=True)), car_id="wild")
        assert "error" in answer or max(map(abs, answer.values())) <= 1
    assert ask(car_id="wild", reset=True) == fresh[0]


def test_only_a_silent_car_is_forgotten(monkeypatch):
    monkeypatch.setattr(limits, "CARS", 2)
    now = [0.0]
    memories = CarMemories(1, lambda: now[0])

    def visits(car, at_s):
        now[0] = at_s
        memory = memories.recall([CarKey(car)]) + 1
        memories.keep([CarKey(car)], memory)
        return memory[0, 0]

    assert [visits("a", 0), visits("b", 1), visits("a", 50)] == [1, 1, 2]
    with pytest.raises(Refusal) as full:
        visits("c", 60)
    assert full.value.document()["error"]["code"] == "ServiceUnavailable"
    assert [visits("c", 62), visits("a", 200), visits("b", 201)] == [1, 3, 1]


def test_the_description_rebuilds_the_car_and_keeps_the_trees_secret():
    driver = logged(decision_steps=3, held_speed_mps=4)
    response = client_of(driver).get("/driver")
    told = response.json()
    keys = ("car", "rules", "columns", "decision_steps", "held_speed_mps", "pace")
    assert lc.Driver(**{key: told[key] for key in keys}, driver=driver.driver) == driver
    assert told["decision_period_s"] == pytest.approx(0.06)
    assert told["inputs"][1]["about"] == "The ray 30° right (range 50 m), in m, times 100."
    assert "thresholds" not in response.text


def test_the_azure_reply_is_exact(client):
    reply = client.post(AZURE, json=table(READINGS, ["300", "100", "2"], [150, 1e2, "2E+00"]))
    assert reply.text == (
        '{"Results":{"output1":{"type":"table","value":{"ColumnNames":["Scored Labels"],'
        '"ColumnTypes":["Double"],"Values":[["-1.5"],["3.0"]]}}}}'
    )
    records = {"Inputs": {"input1": [READINGS]}}
    reply = client.post(f"{AZURE}&format=swagger", json=records)
    assert reply.text == '{"Results":{"output1":[{"Scored Labels":"-1.5"}]}}'
    (every,) = client.post(f"{AZURE}&format=swagger&outputs=all", json=records).json()["Results"][
        "output1"
    ]
    assert (every["steering"], every["pedal"], every["AccLvl"]) == ("-0.5", "0.25", "25.0")


def test_the_articles_client_sends_its_whole_log_and_cuts_out_a_number(client, data):
    header, row, *_ = csv.reader((data / "azure_sample.csv").read_text().splitlines())
    text = client.post(AZURE, json=table(header, row)).text
    assert float(re.sub(r'"\].*', "", re.sub(r'.*Values.*\["', "", text))) == 3


def test_steering_alone_needs_no_speed_for_a_held_speed():
    columns = logged().columns.model_dump()
    client = client_of(
        logged(held_speed_mps=4, columns=columns | {"inputs": columns["inputs"][:2]})
    )
    asked = table(["distfr", "distfl"], ["300", "100"])
    assert '[["-1.5"]]' in client.post(AZURE, json=asked).text
    assert '"speed_mps" is missing' in refusal(client.post(f"{AZURE}&outputs=all", json=asked))[1]
    pedals = [
        client.post("/predict", json={"readings": READINGS | {"speed_mps": speed}}).json()["pedal"]
        for speed in (1, 9)
    ]
    assert pedals[0] > 0 > pedals[1]


@pytest.mark.parametrize(
    "value",
    ["true", "[1]", "{}"]
    + [json.dumps(text) for text in ("", "1,5", "1_0", "\u0661", "\ud800", "x" * 999)],
    ids=lambda value: value[:10],
)
def test_a_value_that_is_no_reading_is_named(client, value):
    readings = f'{{"distfr": 1, "distfl": 1, "FrwdVel": {value}}}'
    in_table = json.dumps(table(READINGS, [1, 1, 1], [1, 1, "?"])).replace('"?"', value)
    for url, body, place in [
        ("/predict", f'{{"readings": {readings}}}', ""),
        ("/predict", f'{{"batch": [{{"readings": {readings}}}]}}', "batch[0]: "),
        (AZURE, in_table, "input1, row 1: "),
    ]:
        kind, message = refusal(client.post(url, content=body))
        assert kind == "400 BadArgument InvalidValue"
        assert message.startswith(f'{place}"FrwdVel" is ')


@pytest.mark.parametrize(
    ("url", "body", "detail", "words"),
    [
        ("/predict", b"", "InvalidJson", "empty"),
        ("/predict", b'{"readings": {"a": 1,}}', "InvalidJson", "line 1, column 2"),
        ("/predict", '{"a": 1}'.encode("utf-16"), "InvalidJson", "UTF-8"),
        ("/predict", b"[" * 100_000, "InvalidJson", "nested over 16"),
        ("/predict", b'["\\\\", ' * 17 + b"1" + b"]" * 17, "InvalidJson", "nested over 16"),
        ("/predict", b"9" * 5000, "InvalidJson", "digits"),
        ("/predict", b'{"readings": {"a": 1, "a": 2}}', "DuplicateKey", '"a"'),
        ("/predict", [], "InvalidShape", "The body is a list"),
        ("/predict", READINGS, "InvalidShape", "readings is missing"),
        ("/predict", {"readings": {}}, "MissingColumn", '"distfl", "distfr", "FrwdVel" are'),
        ("/predict", {"readings": {"DistFL": 1}}, "MissingColumn", 'Did you mean "distfl"?'),
        ("/predict", {"readings": READINGS, "car": 1}, "InvalidShape", '"car" is no key'),
        ("/predict", {"readings": READINGS, "reset": 1}, "InvalidShape", "reset is 1"),
        ("/predict", {"readings": READINGS, "car_id": True}, "InvalidShape", "car_id is true"),
        ("/predict", {"readings": READINGS, "car_id": "x" * 101}, "InvalidShape", "1 to 100"),
        ("/predict", {"batch": [3]}, "InvalidShape", "batch[0] is 3"),
        ("/predict", {"batch": {}}, "InvalidShape", "batch is an object"),
        ("/predict", {"batch": [], "reset": True}, "InvalidShape", '"reset" is beside'),
        (AZURE, 1, "InvalidShape", "The body is 1"),
        (AZURE, {"inputs": {}}, "InvalidShape", "Inputs is missing"),
        (AZURE, {"Inputs": {"input1": [READINGS]}}, "InvalidShape", "format=swagger"),
        (f"{AZURE}&format=swagger", table([]), "InvalidShape", "a list of records"),
        (f"{AZURE}&format=swagger", {"Inputs": {"input1": [1]}}, "InvalidShape", "row 0 is 1"),
        (f"{AZURE}&format=csv", table([]), "InvalidOption", '"csv"'),
        (AZURE.replace("2.0", "3.0"), table([]), "InvalidOption", "api-version"),
        (AZURE, table([[]]), "InvalidShape", "ColumnNames"),
        (AZURE, table("aa"), "DuplicateKey", '"a" twice'),
        (AZURE, table(READINGS, "123"), "InvalidShape", "a list of lists"),
        (AZURE, table(READINGS, [1, 2]), "InvalidShape", "2 values for 3"),
        (AZURE, table(["distfr", "distfl"], [1, 2]), "MissingColumn", '"FrwdVel" is missing'),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_request_is_told_what_is_wrong(client, url, body, detail, words):
    content = body if isinstance(body, bytes) else json.dumps(body)
    kind, message = refusal(client.post(url, content=content))
    assert kind == f"400 BadArgument {detail}"
    assert words in message


def test_brackets_in_text_and_a_byte_order_mark_are_no_fault(client):
    body = json.dumps({"readings": READINGS | {"note": '\\"' + "[{" * 50}}).encode("utf-8-sig")
    assert client.post("/predict", content=body).json()["steering"] == -0.5


def test_a_batch_has_a_limit(client):
    for rows, status in ((1000, 200), (1001, 413)):
        for url, body in [
            ("/predict", {"batch": [{"readings": READINGS}] * rows}),
            (AZURE, table(READINGS, *[[1, 2, 3]] * rows)),
            (f"{AZURE}&format=swagger", {"Inputs": {"input1": [READINGS] * rows}}),
        ]:
            assert client.post(url, json=body).status_code == status


def test_a_wrong_route_has_the_same_shape_of_error(client):
    assert refusal(client.post("/workspaces/w/execute"))[0] == "404 NotFound NoSuchRoute"
    assert refusal(client.get("/predict"))[0] == "405 MethodNotAllowed WrongMethod"


def test_a_simulated_latency_does_not_delay_the_answer():
    client = client_of(logged(latency_s=0.5, recovery=True))
    for distance, steering in ((300, -0.5), (100, 1)):
        asked = {"readings": READINGS | {"distfr": distance}}
        assert client.post("/predict", json=asked).json()["steering"] == steering
