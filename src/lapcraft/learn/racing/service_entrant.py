"""A web service as an entrant: the car that it drives, and the columns that it is sent."""

import logging
from collections.abc import Sequence

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source
from lapcraft.io.schema import parse
from lapcraft.learn.logs.driver_columns import columns_of, in_log_order
from lapcraft.learn.recipes.builtin import SERVICE_RECIPE
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.drivers.columns import CONTROLS, Column
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.placeholder import PLACEHOLDER_KEYS, check_left_alone
from lapcraft.sim.engine.answers import MOTION, POSE
from lapcraft.sim.remote.address import parse_address
from lapcraft.sim.remote.client import FIRST_WAIT_S, Client, ServiceFormat, describe
from lapcraft.sim.remote.description import Described
from lapcraft.sim.remote.latency import PATIENCE_S
from lapcraft.sim.remote.mailbox import Mailbox
from lapcraft.sim.remote.protocols import LABEL

MODEST_SPEED = 0.5
"""The share of its top speed that a car holds, if neither the service nor the recipe says."""
_STEERING, _PEDAL = Column(name="steering", means="steering"), Column(name="pedal", means="pedal")

_log = logging.getLogger("lapcraft")


class ServiceEntrant:
    """`driver` is its placeholder, which has its car and rules, and takes settings."""

    def __init__(
        self,
        url: str,
        recipe: Source | None = None,
        track: Track | None = None,
        *,
        trusted: bool = True,
    ) -> None:
        """The `recipe` gives a car to a service that describes none; it may suit the `track`."""
        self.address = parse_address(url)._replace(trusted=trusted)
        self._described = described = describe(self.address)
        self._recipe = recipe or SERVICE_RECIPE
        self._own_car = described is not None and described.car is not None
        if described and self._own_car:
            keys = described.model_dump(
                exclude={"inputs", "outputs", "remembers"}, exclude_none=True
            )
        else:
            game = load_job(self._recipe, track).recipe.first_driver()
            keys = game.model_dump(mode="json") | {"columns": columns_of(game), "pace": 1.0}
            if described and any(output.means != "steering" for output in described.outputs):
                keys["held_speed_mps"] = described.held_speed_mps
            else:
                keys["held_speed_mps"] = (
                    (described and described.held_speed_mps)
                    or game.held_speed_mps
                    or MODEST_SPEED * game.car.top_speed_mps
                )
        self.driver = parse(Driver, keys | PLACEHOLDER_KEYS, f"{self.address.root}/driver")

    def connect(self, entrant: Driver, patience_s: float = PATIENCE_S) -> Mailbox:
        """For `driver` as it was entered. The service has answered a trial question."""
        label = self.address.label
        check_left_alone(entrant, self.driver, label, "service")
        client = Client(self.address, self._terms(entrant))
        try:
            client.check(max(FIRST_WAIT_S, patience_s))
        except BaseException:
            client.close()
            raise
        held = f", held at {entrant.held_speed_mps:.3g} m/s" * bool(entrant.held_speed_mps)
        if self._own_car:
            _log.info("%s: drives the car that it describes (%s)%s.", label, entrant.car.name, held)
        else:
            said = "%s: describes no car, so it drives the %s recipe's%s (--recipe chooses)."
            _log.info(said, label, self._recipe, held)
        if self.address.key and not self.address.local and label.startswith("http:"):
            _log.warning("%s: the key travels unencrypted. Use https, if the service can.", label)
        return Mailbox(client, patience_s)

    def _terms(self, entrant: Driver) -> ServiceFormat:
        azure, described, log = self.address.azure, self._described, columns_of(entrant)
        if described:
            known = () if self._own_car else (*log.inputs, *log.outputs)
            inputs = [self._column(each, known) for each in described.inputs]
            outputs = [self._column(each, known) for each in described.outputs]
        else:
            # Azure wants every column that the model was trained with, its label included.
            inputs = in_log_order(log) if azure else list(log.inputs)
            outputs = list(log.outputs) if azure else [_STEERING]
        readable = {*entrant.car.sensor_names, *POSE, *MOTION, *CONTROLS}
        for column in inputs:
            if column.means not in readable:
                raise InputError(
                    f'{self.address.label}: its "{column.name}" means "{column.means}", which '
                    "this car cannot measure. Leave its sensors as the service describes them."
                )
        steering = [column for column in outputs if column.means == "steering"]
        pedals = [column for column in outputs if column.means != "steering"] or [_PEDAL]
        pedals *= not entrant.held_speed_mps
        if azure:
            steering = [column.model_copy(update={"name": LABEL}) for column in steering]
        query = "outputs=all" if azure and described and pedals else ""
        remembers = described is not None and described.remembers
        return ServiceFormat(tuple(inputs), (*steering, *pedals), remembers, query)

    def _column(self, field: Described, known: Sequence[Column]) -> Column:
        """The recipe knows what a foreign log's columns measure, and in what units."""
        for column in known:
            if column.name == field.name:
                return column
        if field.means is None:
            raise InputError(
                f'{self.address.label}: it takes "{field.name[:60]}", which is no column of the '
                f"{self._recipe} recipe. Name one that has its car and [columns], with --recipe."
            )
        return field.as_column(f"{self.address.root}/driver")
