"""Odd commands, requests and uploads: the studio may refuse them, but never hits a fault."""

import json
import random
from contextlib import suppress
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient

import lapcraft as lc
from lapcraft.apps.studio.app import make_app
from lapcraft.apps.studio.commands import arguments_of, commands_of
from lapcraft.apps.studio.opening import Opening
from lapcraft.apps.studio.rooms import ROOMS, room_class
from lapcraft.apps.studio.studio import Studio
from lapcraft.model.tracks.native import to_document
from tests.apps.serve.served import foreign
from tests.apps.studio.serving import AS_THE_PAGE, PATIENCE_S, TOKEN, looking, until
from tests.faults.effort import EFFORT, SEED
from tests.fuzz import mutants
from tests.learn.samples import SMALL
from tests.sim.remote.rink import RINK, circler

FILES = {
    "uploads/rink.json": mutants.as_json(to_document(RINK)),
    "uploads/line.csv": b"x_m,y_m\n0,0\n90,0\n150,60\n90,120\n0,120\n-60,60\n",
    "circler.json": mutants.as_json(circler().to_document()),
    "foreign.json": mutants.as_json(foreign().to_document()),
    "small.toml": SMALL.read_bytes(),
    "log.csv": b"ray_0,steering\n1,0\n2,1\n",
}
NAMES = (*FILES, "uploads", "oval", "steady", "vehicle", "width_m", "start", "0,0")
"""No address is among them, and the one command that calls an address is left out."""


@pytest.fixture
def studio(tmp_path, caplog):
    """A fault, wherever it is caught, is logged, and fails the test."""
    (tmp_path / "uploads").mkdir()
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    with Studio(tmp_path, Opening(recipe="small.toml")) as made:
        yield made
    logged = caplog.get_records("call") + caplog.get_records("teardown")
    assert not [each.getMessage() for each in logged if each.levelname == "ERROR"]


def instance(schema, chance, definitions, words):
    """A value that a JSON schema allows, often at the end of its range."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]

    def of(part):
        return instance(part, chance, definitions, words)

    if "anyOf" in schema:
        return of(chance.choice(schema["anyOf"]))
    if "enum" in schema:
        return chance.choice(schema["enum"])
    match schema["type"]:
        case "object":
            parts, needed = schema["properties"].items(), schema.get("required", ())
            return {key: of(part) for key, part in parts if key in needed or chance.random() < 0.6}
        case "array" if "prefixItems" in schema:
            return [of(part) for part in schema["prefixItems"]]
        case "array":
            count = schema.get("minItems", 0) + chance.choice((0, 1, 6))
            return [of(schema["items"]) for _ in range(count)]
        case "integer" | "number":
            low, high = schema.get("minimum", -1e300), schema.get("maximum", 1e300)
            usual = chance.random() * chance.choice((1, 3, 10, 300))
            number = min(max(chance.choice((low, high, 0, 1e-30, *[usual] * 6)), low), high)
            return int(number) if schema["type"] == "integer" else number
        case "string":
            return chance.choice(chance.choice((words, words, NAMES, mutants.WORDS)) or NAMES)
    return None if schema["type"] == "null" else chance.random() < 0.5


def slider_keys(room):
    sliders = room.latest("sliders") or getattr(room.latest("driver"), "sliders", ())
    return [each.key for each in sliders]


@pytest.mark.parametrize("name", ROOMS)
def test_a_room_outlives_any_commands(studio, name):
    chance, room, done = random.Random(SEED), studio.rooms[name], 0
    schemas = {
        command: arguments_of(method).model_json_schema()
        for command, method in commands_of(room_class(name)).items()
        if command != "add_service"
    }
    with looking(room):
        for _ in range(EFFORT):
            for command, schema in chance.sample(list(schemas.items()), len(schemas)):
                words = slider_keys(room) if "key" in schema["properties"] else ()
                given = instance(schema, chance, schema.get("$defs"), words)
                if given and chance.random() < 0.1:
                    key = chance.choice(list(given))
                    given[key] = mutants.odd_value(given[key], chance)
                print(command, json.dumps(given)[:300])
                with suppress(lc.InputError):
                    room.submit(command, given).result(PATIENCE_S)
                    done += 1
    until(lambda: not room.latest("busy"))
    with pytest.raises(lc.InputError, match="No command"):
        room.submit("alive", {}).result(PATIENCE_S)
    assert done or name == "keep"


def test_any_request_or_upload_gets_its_answer_or_a_reason(studio):
    chance, names, statuses = random.Random(SEED), [*NAMES], set()
    routes = ["/files/", "/", "/report?name=", "/export/x?name=", "/driver-as/x?name="]
    routes += [f"/export/{form}?name=" for form in ("driver.json", "track.json", "track.csv")]
    routes += ["/export/recipe.toml?name=", "/driver-as/js?name="]
    client = TestClient(make_app(studio, TOKEN), "http://127.0.0.1:8765", headers=AS_THE_PAGE)
    for _ in range(40 * EFFORT):
        name = chance.choice(chance.choice((names, names, mutants.WORDS)))
        if chance.random() < 0.3:
            like, data = chance.choice(list(FILES.items()))
            given = quote(chance.choice((like, like, name, name + like[-5:])))
            response = client.post(f"/files?name={given}", content=mutants.of_text(data, chance))
            names += [response.json()["name"]] if response.is_success else []
        else:
            odd = chance.choice(("", "", "", "", "", "%ff", "/", "%00"))
            response = client.get(chance.choice(routes) + quote(name) + odd)
        statuses.add(response.status_code)
        assert response.is_success or (response.is_client_error and len(response.text) < 2000)
    assert statuses >= {200, 400, 404}


def test_the_socket_outlives_any_message(studio):
    chance = random.Random(SEED)
    ask = {"type": "ask", "id": 1, "room": "keep", "command": "card"}
    ask["args"] = {"kind": "recipes", "name": "small.toml"}
    sound = [ask, ask, {"type": "look", "room": "keep"}, {"type": "ack"}]
    client = TestClient(make_app(studio, TOKEN), "http://127.0.0.1:8765", headers=AS_THE_PAGE)
    with client.websocket_connect("ws://127.0.0.1:8765/ws") as page:
        for _ in range(60 * EFFORT):
            page.send_text(json.dumps(mutants.of_structure(chance.choice(sound), chance, NAMES)))
        page.send_json(ask | {"id": 4321, "command": "alive"})
        while (heard := page.receive_json()).get("id") != 4321:
            assert "fault" not in str(heard.get("error") or heard.get("text"))
    assert "alive" in heard["error"] or "busy" in heard["error"]
