"""Drivers whose answers can be worked out by hand, and ways to serve them."""

import contextlib
import threading

import httpx
from fastapi.testclient import TestClient

import lapcraft as lc
from lapcraft.apps.serve.address import listen, url_of
from lapcraft.apps.serve.app import make_app
from lapcraft.apps.serve.server import make_server
from lapcraft.apps.serve.service import Service

AZURE = "/workspaces/w1/services/s1/execute?api-version=2.0&details=true"
KEY = "correct-horse"
READINGS = {"distfr": 300, "distfl": 100, "FrwdVel": 2}
"""`logged()` answers these with steering −0.5 and pedal 0.25."""


def stump(control, sensor, threshold, low, high):
    split = {"sensors": [sensor], "thresholds": [threshold], "left": [-1], "right": [-2]}
    return {"control": control, **split, "leaves": [low, high]}


def logged(**keys):
    """Its log has rays in centimetres. It steers right if that ray is over 2 m, and else left."""
    rays = [{"angles_deg": [-30, 30], "range_m": 50}]
    car = lc.load_driver("generalist").car.model_dump()
    car |= {"rays": rays, "gauges": [{"reads": "speed_mps"}]}
    columns = {
        "inputs": [
            {"name": "distfl", "means": "ray_1_m", "scale": 100},
            {"name": "distfr", "means": "ray_0_m", "scale": 100},
            {"name": "FrwdVel", "means": "speed_mps", "scale": -1, "offset": 3},
        ],
        "outputs": [
            {"name": "AccLvl", "means": "throttle", "scale": 100},
            {"name": "BreakLvl", "means": "brake", "scale": 100},
            {"name": "stering", "means": "steering", "scale": 3},
        ],
    }
    trees = [stump("steering", 0, 2, 7, -0.5), stump("pedal", 2, 5, 0.25, -0.75)]
    own = {"car": car, "columns": columns, "driver": {"kind": "trees", "trees": trees}}
    return lc.Driver(**own | keys)


def foreign(names=("a", "b"), **driver):
    inputs = [{"name": name, "means": f"ray_{n}_m"} for n, name in enumerate(names)]
    outputs = [{"name": "steering", "means": "steering", "scale": -10, "offset": 90}]
    driver = driver or {"kind": "trees", "trees": [stump("steering", 1, -4, 0.5, -0.5)]}
    return lc.Driver(car=None, columns={"inputs": inputs, "outputs": outputs}, driver=driver)


def client_of(driver, track=None, key=None):
    return TestClient(make_app(Service(driver, track), key), base_url="http://127.0.0.1:8000")


@contextlib.contextmanager
def running(driver, key=None):
    """A real server on loopback, and a client for it."""
    with listen("127.0.0.1", 0, key) as listener:
        server, url = make_server(make_app(Service(driver), key)), url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
                assert client.get("/health").json() == {"status": "ok"}
                yield client
        finally:
            server.should_exit = True
            thread.join()


def refusal(response):
    """Its status, code and detail, once its shape has been checked; and its message."""
    assert list(response.json()) == ["error"]
    error = response.json()["error"]
    assert list(error) == ["code", "message", "details"]
    (detail,) = error["details"]
    assert list(detail) == ["code", "message"]
    assert len(error["message"]) < 500
    return f"{response.status_code} {error['code']} {detail['code']}", error["message"]
