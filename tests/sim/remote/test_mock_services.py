"""Services of other makes, and those that are slow, die or talk nonsense."""

import json
import signal
import socket
import threading
import time

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.serve.service import Service
from lapcraft.model.drivers.columns import Column
from lapcraft.sim import real_time
from lapcraft.sim.remote.address import parse_address
from lapcraft.sim.remote.client import Client, ServiceFormat
from lapcraft.sim.remote.mailbox import Mailbox
from tests.learn.samples import launch, wait_for_line
from tests.sim.remote.rink import AZURE, PATIENT, RINK, circler, traced

ROUND = {"steering": 0.5, "pedal": 0.5}
TERMS = ServiceFormat(
    (Column(name="d", means="ray_0_m"),), (Column(name="steering", means="steering"),)
)
ARTICLES_HEADER = (
    "distfwrd,distfr,distfr1,distfr2,distfl,distfl1,distfl2,distbr,distbl,distbac,distRight,"
    "distLeft,AccLvl,BreakLvl,FrwdVel,righVel,stering"
)


def described(**changes):
    return Service(circler(**changes)).description()


def table(names, *rows):
    return {"Results": {"output1": {"value": {"ColumnNames": names, "Values": rows}}}}


def collected(mailbox):
    while (answer := mailbox.collect()) is None and mailbox.busy:
        time.sleep(0.001)
    return answer


@pytest.mark.parametrize("swagger", [False, True])
def test_another_makers_azure_service_is_asked_as_in_the_article(mock, lockstep, tmp_path, swagger):
    record = {"distfwrd": "7", "Scored Labels": "1.5"}
    listed = {"Results": {"output1": [record]}}
    service = mock(lambda _: listed if swagger else table([*record], [*record.values()]))
    url = service.url + AZURE + "&format=swagger" * swagger
    _, trace = traced(
        url, tmp_path, track="sketch", settings={"rules.time_limit_s": 0.2}, **PATIENT
    )
    assert set(trace["steering"][1:]) == {0.5}
    sent = service.posts[5]["Inputs"]["input1"]
    sent = sent[0] if swagger else dict(zip(sent["ColumnNames"], *sent["Values"], strict=True))
    assert ",".join(sent) == ARTICLES_HEADER
    assert {type(value) for value in sent.values()} == {str}
    assert float(sent["distLeft"]) == pytest.approx(trace["ray_11_m"][4])
    assert float(sent["righVel"]) == pytest.approx(-trace["gauge_sideways_speed_mps"][4])


def test_a_recipe_gives_a_plain_service_another_car(mock, lockstep, tmp_path):
    service = mock(lambda _: {"steering": 7, "pedal": -0.25})
    settings = {"rules.time_limit_s": 0.1, "held_speed_mps": 0}
    _, trace = traced(
        service.url, tmp_path, track="oval", recipe="neurocars", settings=settings, **PATIENT
    )
    assert (trace["steering"][-2], trace["pedal"][-2]) == (1, -0.25)
    sensors = [name.removeprefix("gauge_") for name in trace.dtype.names[8:-1]]
    assert list(service.posts[-1]["readings"]) == sensors


@pytest.mark.parametrize("then", [None, b'{"steering": NaN, "pedal": 0}', (503, b"", {})])
@pytest.mark.parametrize("held_mps", [3, 0])
def test_it_brakes_and_says_so_when_answers_stop(mock, lockstep, tmp_path, caplog, then, held_mps):
    service = mock(lambda n: ROUND if n <= 31 else then, described(held_speed_mps=held_mps))
    (result,), trace = traced(service.url, tmp_path, patience_s=3, laps=3)
    assert (result.ended, result.time_s, result.latency.answers) == ("no_answer", None, 30)
    assert result.latency.failures > 2
    assert trace["speed_mps"][30] > 1
    assert trace["pedal"][33] == -1
    assert np.abs(trace["speed_mps"][70:]).max() < 0.02
    assert trace["time_s"][-1] == pytest.approx(0.6 + 3 * 3, abs=0.05)
    assert "braking at 0.6 s" in caplog.text
    assert "gave up" in caplog.text


def test_it_drives_on_when_answers_come_back(mock, lockstep, tmp_path):
    service = mock(lambda n: None if n == 10 or 30 <= n < 38 else ROUND, described())
    (result,), trace = traced(service.url, tmp_path, **PATIENT)
    assert (result.ended, result.latency.failures) == ("finished", 9)
    assert trace["pedal"][:28].min() >= 0, "one lost request is no reason to brake"
    assert trace["speed_mps"][30:].min() < 0.05
    assert trace["speed_mps"][-1] == pytest.approx(3, abs=0.3)


def test_the_race_does_not_wait_for_a_service_that_hangs(mock, no_clock, tmp_path, caplog):
    over = threading.Event()
    service = mock(lambda n: ROUND if n == 1 or over.wait() else None, described())
    try:
        (result, other), trace = traced(
            [service.url, circler()], tmp_path, patience_s=5, settings={"held_speed_mps": 1}
        )
    finally:
        over.set()
    assert (result.ended, result.latency.p50_s, other.ended) == ("no_answer", None, "finished")
    assert "braking at 5.0 s, since it has gone silent" in caplog.text
    assert abs(trace[trace["car"] == 0]["speed_mps"][-1]) < 0.1


def test_the_mailbox_has_one_request_in_flight_and_drops_what_is_stale_or_unwanted(mock):
    let_go = threading.Semaphore(0)
    service = mock(lambda n: let_go.acquire() and {"steering": n / 10})
    mailbox = Mailbox(Client(parse_address(service.url), TERMS._replace(remembers=True)), 20)
    for distance in (1.0, 2.0, 3.0):
        mailbox.post({"ray_0_m": distance})
        assert mailbox.collect() is None
    let_go.release(9)
    assert collected(mailbox) == (0.1, 0)

    mailbox.post({"ray_0_m": 4.0})
    mailbox.restart()
    assert collected(mailbox) is None

    mailbox.post({"ray_0_m": 5.0})
    while mailbox._replies.empty():
        time.sleep(0.001)
    mailbox.patience_s = 1e-6
    assert mailbox.collect() is None
    mailbox.close()
    assert [post["readings"]["d"] for post in service.posts] == [1, 4, 5]
    assert service.posts[0]["car_id"] == service.posts[1]["car_id"] != service.posts[2]["car_id"]
    assert (mailbox.latency().answers, mailbox.latency().stale) == (1, 1)
    assert "stale" in mailbox.fault


def test_a_service_that_is_always_too_slow_is_never_obeyed(mock, tmp_path):
    service = mock(lambda _: time.sleep(0.06) or ROUND, described())
    (result,), trace = traced(service.url, tmp_path, patience_s=0.05)
    assert (result.ended, result.latency.answers) == ("no_answer", 0)
    assert not trace["steering"].any()


def test_the_clock_keeps_time_and_does_not_make_up_what_it_loses(monkeypatch):
    class Time:
        now = 0.0

        def perf_counter(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds + 0.001

    monkeypatch.setattr(real_time, "time", fake := Time())
    clock, ticks = real_time.RealTimeClock(), []
    for work_s in (0.01, 0.08, 0.5, 0.01):
        fake.now += work_s
        clock.wait(0.1)
        ticks.append(fake.now)
    assert ticks == pytest.approx([0.1, 0.2, 0.7, 0.8], abs=0.004)
    assert clock.slip == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("route", "reply", "said"),
    [
        ("", b"<html>hello</html>", "not JSON"),
        ("", b"[" * 100_000, "not JSON"),
        ("", b" " * 2**21, "over 1,048,576 bytes"),
        ("", [1, 2], "not the protocol's"),
        ("", {"angle": 1}, 'no "steering"; it has angle'),
        ("", b'{"steering": NaN}', '"steering" is nan; expected a finite number'),
        ("", {"steering": True}, "is True; expected a finite"),
        ("", {"steering": None}, "is empty"),
        ("", {"steering": 10**400}, "expected a finite"),
        ("", None, "hung up"),
        ("", (500, b"", {}), "replied 500"),
        ("", (400, {"error": {"message": "Bad sesame\x1b[2J"}}, {}), r"400: Bad \[key\] \[2J"),
        (AZURE, ROUND, "expected Results.output1"),
        (AZURE, table(["Scored Labels"], ["NaN"]), '"Scored Labels" is NaN'),
        (AZURE, table(["Scored Labels"], ["1,5"]), "is 1,5; expected a finite"),
        (AZURE, table(["Scored Labels"], ["1"], ["2"]), "one row"),
        (AZURE, table(["a", "Scored Labels"], ["1"]), "one row"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_nonsense_gets_a_short_message(mock, monkeypatch, route, reply, said):
    monkeypatch.setenv("LAPCRAFT_API_KEY", "sesame")
    service = mock(lambda _: reply, described())
    with pytest.raises(lc.InputError, match=said) as raised:
        lc.race(service.url + route, track=RINK)
    assert str(raised.value).startswith(service.url)
    assert len(str(raised.value)) < 400


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"version": 2}, "Upgrade"),
        ({"inputs": 3}, "inputs"),
        ({"car": {"model": "arcade"}}, "car"),
        ({"inputs": [{"name": "a", "means": "mood"}]}, "cannot measure"),
        ({"outputs": [{"name": "a", "means": "steering", "scale": 0}]}, "scale of 0"),
    ],
)
def test_a_faulty_description_is_refused(mock, changes, said):
    with pytest.raises(lc.InputError, match=said):
        lc.race(mock(lambda _: ROUND, described() | changes).url, track=RINK)


def test_a_dead_url_gets_a_short_message():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(lc.InputError, match=r"cannot connect .* Check that it is running"):
            lc.race(f"http://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("ftp://127.0.0.1/x", "starts with http"),
        ("localhost:8000", "starts with http"),
        ("http://", "needs a host"),
        ("http://[::1", "needs a host"),
        ("http://127.0.0.1:99999", "port from 1"),
        ("http://me:hush@127.0.0.1", "Leave the user and password out"),
    ],
)
def test_a_faulty_url_is_refused_and_not_quoted(url, said):
    with pytest.raises(lc.InputError, match=said) as raised:
        parse_address(url)
    assert "hush" not in str(raised.value)


def test_what_is_only_for_a_service_or_only_for_a_race_is_refused_elsewhere(mock):
    url = mock(lambda _: ROUND).url
    with pytest.raises(lc.InputError, match="Only race takes"):
        lc.load_driver(url)
    with pytest.raises(lc.InputError, match="are for a service"):
        lc.race("steady", recipe="imitation")
    with pytest.raises(lc.InputError, match="patience_s: got nan"):
        lc.race(url, patience_s=float("nan"))


def test_the_key_goes_to_no_proxy_and_follows_no_redirect(mock, monkeypatch):
    other = mock(lambda _: ROUND)
    moved = (307, b"", {"location": f"{other.url}/predict?key=sesame"})
    service = mock(lambda _: moved, moved)
    monkeypatch.setenv("LAPCRAFT_API_KEY", "sesame")
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    with pytest.raises(lc.InputError, match=f"redirects to {other.url}/predict. "):
        lc.race(service.url, track=RINK)
    assert {headers["authorization"] for headers in service.headers} == {"Bearer sesame"}
    assert other.headers == []


def test_ctrl_c_exits_cleanly_while_a_request_hangs(mock, tmp_path):
    over = threading.Event()
    service = mock(lambda n: ROUND if n == 1 or over.wait() else None, described())
    flags = "--track", "oval", "--patience-s", 20, "--replay", "race.html", "--json"
    with launch("race", service.url, *flags, cwd=tmp_path) as process:
        wait_for_line(process, "real time")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    over.set()
    assert (process.returncode, err) == (130, "Interrupted.\n")
    assert json.loads(out)["error"]["code"] == "interrupted"
    assert list(tmp_path.iterdir()) == []
