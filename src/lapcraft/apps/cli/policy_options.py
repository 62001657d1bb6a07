"""The flags that say how an ONNX model was trained, which `race` and `evaluate` share."""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Option

from lapcraft.io.errors import InputError

CarFlag = Annotated[
    str | None,
    Option(
        "--car",
        metavar="CAR",
        help="The car of the built-in drivers, and of an ONNX model that names none.",
    ),
]
ObservationsFlag = Annotated[
    str | None,
    Option(
        metavar="inputs|readings",
        help="Whether an ONNX model takes scaled inputs, the default, or SI readings.",
    ),
]
ActionsFlag = Annotated[
    str | None,
    Option(metavar="KIND", help="Say ackermann if an ONNX model gives a wheel angle and a speed."),
]


def with_policies(drivers: Sequence[str], **flags: Any) -> list[Any]:
    """The drivers, with each model as a Policy that has the flags that were given."""
    from lapcraft.sim.controllers.policy import Policy, is_outside

    given = {name: value for name, value in flags.items() if value is not None}
    policies = {name: Policy(name, **given) for name in dict.fromkeys(drivers) if is_outside(name)}
    if given and not policies:
        raise InputError(f"--{next(iter(given))} is for an ONNX model. Leave it out.")
    return [policies.get(name, name) for name in drivers]
