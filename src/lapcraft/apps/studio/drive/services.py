"""Keeping each service in its seat, while its car is restarted, carried about or re-entered."""

from collections.abc import Mapping

from lapcraft.apps.studio.drive.topics import ServiceHealth
from lapcraft.apps.studio.wording import in_page_words
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.sim.racing.seat import Seat
from lapcraft.sim.remote.mailbox import Mailbox


class Services:
    def __init__(self, world: EditableRace, mailboxes: Mapping[int, Mailbox]) -> None:
        """`mailboxes` are by car."""
        self._world, self._lanes = world, world.lanes
        self._seats = {
            car: Seat(mailbox, world.driver_of(car), *world.lanes[car])
            for car, mailbox in mailboxes.items()
        }
        self._placings = world.field("placings").copy()
        self._faults = dict.fromkeys(mailboxes, "")
        self._answers = {car: mailbox.answers for car, mailbox in mailboxes.items()}
        self._since_s = world.time_s

    def attend(self, added_latency_s: float) -> None:
        """Before each step."""
        world = self._world
        for car, seat in self._seats.items():
            if world.lanes is not self._lanes:
                seat.move_to(*world.lanes[car])
            if (placings := world.field("placings")[car]) != self._placings[car]:
                self._placings[car] = placings
                seat.begin()
            if seat.driving:
                seat.added_latency_s = added_latency_s
                seat.attend()
            if seat.lost:
                self._faults[car] = in_page_words(seat.why_lost)
        self._lanes = world.lanes

    @property
    def report_due(self) -> bool:
        return bool(self._seats) and self._world.time_s >= self._since_s + 1

    def report(self) -> list[ServiceHealth]:
        """Of the time since the last one."""
        seconds, rows = self._world.time_s - self._since_s, []
        for car, seat in self._seats.items():
            answers = seat.mailbox.answers - self._answers[car]
            if answers and not seat.lost:
                self._faults[car] = ""
            rate = round(answers / seconds)
            rows.append(ServiceHealth(car=car, answers_per_s=rate, fault=self._faults[car]))
            self._answers[car] += answers
        self._since_s = self._world.time_s
        return rows
