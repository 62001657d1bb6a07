"""A driver as one source file."""

from pkgutil import resolve_name

from lapcraft.compiler.flatten.flattened import flattened
from lapcraft.compiler.printers.language import Language
from lapcraft.exports.driver_class import class_of
from lapcraft.exports.header import header
from lapcraft.exports.output import CLASS_NAME
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.targets import TARGETS
from lapcraft.io.errors import InputError
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver


def printer_of(target: str) -> type[Language]:
    printer: type[Language] = resolve_name(TARGETS[target].printer)
    return printer


def source_files(request: ExportRequest) -> tuple[bytes]:
    to, driver, game, file, name, recovery, _ = request
    return (source_of(driver, to, game, name=name, file=file, recovery=recovery).encode(),)


def source_of(
    driver: Driver,
    target: str,
    game: Game | None = None,
    *,
    name: str = "Driver",
    file: str | None = None,
    recovery: bool = True,
) -> str:
    """In the units and signs of `game`, or else of the game that its car was fitted to."""
    game = game or driver.car.game or Game()
    printer = printer_of(target)
    program = class_of(driver, game, recovery=recovery, branches=printer.GAINS_BY_FLATTENING)
    if printer.GAINS_BY_FLATTENING and isinstance(driver.driver, Ace):  # Others' loops are long.
        program = flattened(program)
    language = printer(program)
    if not CLASS_NAME.fullmatch(name):
        raise InputError(
            f'"{name:.60}" cannot name a class. Give --name a capital, then letters and digits.'
        )
    if name in language.taken:
        raise InputError(f'"{name}" already means something in the file. Choose another --name.')
    file = file or f"driver{TARGETS[target].suffixes[0]}"
    return language.file(name, header(driver, game, language, name, file))
