"""What every room has: checked commands, jobs, topics, frames and ticks; and the page's types."""

import json
import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Annotated, Any, ClassVar, Literal

import pytest
from numba.core.compiler_lock import global_compiler_lock
from pydantic import BaseModel, Field

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.messages import STUDIO
from lapcraft.apps.studio.room import Room, command
from lapcraft.apps.studio.rooms import ROOMS
from lapcraft.apps.studio.typings import path_of, typedefs, typings_of
from lapcraft.compiler.cache import _announce
from lapcraft.io.errors import InputError
from tests.apps.studio.serving import looking, until


class Counter(Room):
    topics: ClassVar[Mapping[str, Any]] = {"count": int}

    def opened(self):
        self.count, self.ticks, self.events, self.broken = 0, 0, ["opened"], False
        self.gate = threading.Event()

    def tick(self, elapsed_s):
        self.ticks += 1
        if self.broken:
            raise InputError("The tick broke.")

    def left(self):
        self.events.append("left")

    def closed(self):
        self.events.append("closed")

    @command
    def add(self, amount: Annotated[float, Field(le=10)] = 1) -> float:
        self.count += amount
        self.publish("count", self.count)
        return self.count

    @command
    def slowly(self, amount: float) -> Future[float]:
        def work():
            self.gate.wait()
            if amount < 0:
                raise InputError("Too little.")
            return amount

        return self.job("Adding", work, self.add)

    @command
    def unawaited(self) -> None:
        self.slowly(-1)


@pytest.fixture
def room(studio):
    made = studio.rooms.add("counter", Counter)
    made.ask("add", amount=0)
    yield made
    made.gate.set()


def notices(page):
    messages = (json.loads(each) for each in page.take() if isinstance(each, str))
    return [each["text"] for each in messages if each["type"] == "notice"]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("add", {"amount": 11}, "10 or less"),
        ("add", {"amount": float("nan")}, "amount"),
        ("add", {"amount": "many"}, "a plain number"),
        ("add", {"amout": 1}, '"amount"'),
        ("slowly", {}, "missing"),
        ("ad", {}, '"add"'),
        ("closed", {}, "No command"),
    ],
)
def test_a_wrong_command_changes_nothing(room, name, arguments, message):
    with pytest.raises(InputError, match=message):
        room.ask(name, **arguments)
    assert (room.ask("add"), room.events) == (1, ["opened"])


def test_a_job_leaves_the_room_free_and_answers_when_done(room):
    answer = room.submit("slowly", {"amount": 5})
    assert (room.ask("add"), room.latest("busy"), answer.done()) == (1, ["Adding"], False)
    room.gate.set()
    assert answer.result() == 6
    until(lambda: room.latest("busy") == [])


def test_a_failed_job_is_reported_once_whether_or_not_anyone_waits(room):
    room.gate.set()
    with looking(room) as page:
        with pytest.raises(InputError, match="Too little"):
            room.ask("slowly", amount=-1)
        room.ask("add")
        assert notices(page) == []
        room.ask("unawaited")
        assert until(lambda: notices(page)) == ["Too little."]


def test_jobs_are_limited(room):
    for _ in range(limits.JOBS):
        room.submit("slowly", {"amount": 1})
    with pytest.raises(InputError, match="Too much"):
        room.ask("slowly", amount=1)


def test_it_ticks_only_while_a_page_looks(studio, room):
    assert room.ticks == 0
    with looking(room):
        until(lambda: room.ticks > 2)
    until(lambda: "left" in room.events)
    studio.close()
    assert room.events == ["opened", "left", "closed"]


def test_a_broken_tick_says_so_once_and_waits_for_a_command(room):
    room.broken = True
    with looking(room) as page:
        assert until(lambda: notices(page)) == ["The tick broke."]
        room.broken = False
        assert room.ticks == 1
        room.ask("add")
        until(lambda: room.ticks > 2)


def test_a_slow_page_gets_only_the_newest_topic_and_frame(room):
    with looking(room) as page:
        room.show(b"first")
        assert page.take()[-1] == b"first"
        for number in range(100):
            room.ask("add")
            room.show(bytes([number]))
        (topic,) = page.take()
        assert json.loads(topic)["value"] == 100
        page.acknowledge()
        assert page.take() == [bytes([99])]


def test_a_compile_is_a_topic_while_it_lasts(studio, caplog):
    caplog.set_level(logging.WARNING, "lapcraft")
    with global_compiler_lock:
        for part in ("the wheels", "the horn"):
            _announce.__wrapped__(part)
        until(
            lambda: (
                getattr(studio.broadcaster.latest(STUDIO, "compiling"), "part", "") == "the horn"
            )
        )
        assert studio.broadcaster.latest(STUDIO, "compiling").done[-1] == "the wheels"
    until(lambda: studio.broadcaster.latest(STUDIO, "compiling") is None)


def test_typedefs_say_what_python_does():
    class Spot(BaseModel):
        at: tuple[float, float]
        sides: list[Literal["left", "right"]] = []
        names: dict[str, int | None]

    text = typedefs({"spot": Spot | None}, {"add": Counter.add, "slowly": Counter.slowly}, {})
    for line in (
        "spot: Spot | null,",
        "add: {args: {amount?: number}, result: number},",
        "slowly: {args: {amount: number}, result: number},",
        "at: [number, number],",
        'sides: ("left" | "right")[],',
        "names: Record<string, number | null>,",
    ):
        assert line in text


@pytest.mark.parametrize("name", [STUDIO, *ROOMS])
def test_the_pages_types_are_current(name):
    assert path_of(name).read_text() == typings_of(name), "python -m lapcraft.apps.studio.typings"
