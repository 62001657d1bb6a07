"""How the web services in a race are answering, for the page."""

from collections.abc import Mapping

from lapcraft.apps.studio.drive.topics import ServiceHealth
from lapcraft.apps.studio.wording import in_page_words
from lapcraft.sim.controllers.service import ServiceController

_REPORT_EVERY_S = 1.0


class ServiceMonitor:
    def __init__(self, services: Mapping[int, ServiceController]) -> None:
        """`services` are by car, in a race that has just started."""
        self._services, self._since_s = services, 0.0
        self._faults = dict.fromkeys(services, "")
        self._answers = {car: service.mailbox.answers for car, service in services.items()}

    def add_latency(self, seconds: float) -> None:
        for service in self._services.values():
            service.added_latency_s = seconds

    def report(self, time_s: float) -> list[ServiceHealth]:
        """Call it as the race goes on. It has rows once a second, of the time since the last."""
        for car, service in self._services.items():
            if service.lost:  # It is kept while the car restarts, until an answer comes.
                self._faults[car] = in_page_words(service.why_lost)
        seconds, rows = time_s - self._since_s, []
        if seconds < _REPORT_EVERY_S:
            return []
        for car, service in self._services.items():
            answers = service.mailbox.answers - self._answers[car]
            if answers and not service.lost:
                self._faults[car] = ""
            rate = round(answers / seconds)
            rows.append(ServiceHealth(car=car, answers_per_s=rate, fault=self._faults[car]))
            self._answers[car] += answers
        self._since_s = time_s
        return rows
