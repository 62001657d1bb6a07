"""The `lapcraft` command. Commands import the library only when they run, so help is instant."""

import gc
import json
import logging
import os
import sys
import threading
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import typer

from lapcraft.apps.cli import (
    car,
    evaluate,
    export,
    imitate,
    race,
    recipe,
    record,
    reproduce,
    serve,
    studio,
    track,
    train,
    tune,
)
from lapcraft.apps.cli.ahead import compiling_ahead
from lapcraft.apps.cli.many_tracks import ManyTracks, TracksOfOneFormat
from lapcraft.apps.cli.output import Interrupted, note
from lapcraft.apps.cli.streams import guard_streams
from lapcraft.io.errors import InputError
from lapcraft.io.interrupts import handle_interrupts, restore_default_interrupts

BAD_INPUT, INTERRUPTED, FAILED = 2, 130, 1

app = typer.Typer(
    help="Make AI drivers for racing cars.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from lapcraft.io.versions import versions

        print(f"lapcraft {versions().get('Lapcraft', '(not installed)')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(studio.studio)
app.command(cls=TracksOfOneFormat)(train.train)
app.command(cls=TracksOfOneFormat)(tune.tune)
app.command()(race.race)
app.command(cls=ManyTracks)(evaluate.evaluate)
app.command()(record.record)
app.command()(serve.serve)
app.command()(imitate.imitate)
app.command()(export.export)
app.command()(reproduce.reproduce)
app.add_typer(track.app, name="track")
app.add_typer(car.app, name="car")
app.add_typer(recipe.app, name="recipe")


class _LogToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Failure(NamedTuple):
    status: int
    code: str
    message: str

    def report(self, arguments: Sequence[str]) -> int:
        note(self.message)
        if "--json" in arguments:
            print(json.dumps({"error": {"code": self.code, "message": self.message}}), flush=True)
        return self.status


_INTERRUPTION = _Failure(INTERRUPTED, "interrupted", "Interrupted.")
_ctrl_c = threading.Event()


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    log, handler = logging.getLogger("lapcraft"), _LogToStandardError()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        status = app(list(arguments) or ["--help"], prog_name="lapcraft", standalone_mode=False)
    except (Exception, KeyboardInterrupt) as error:
        return _explain(error).report(arguments)
    finally:
        log.removeHandler(handler)
    # Typer turns Ctrl-C into this status, and says nothing.
    return _INTERRUPTION.report(arguments) if status == INTERRUPTED else int(status or 0)


def _explain(error: BaseException) -> _Failure:
    if isinstance(error, Interrupted):
        return _INTERRUPTION._replace(message=str(error))
    # An import or a compile that Ctrl-C cuts short can raise anything.
    if _ctrl_c.is_set() or isinstance(error, KeyboardInterrupt | typer.Abort):
        return _INTERRUPTION
    if isinstance(error, InputError):
        return _Failure(BAD_INPUT, error.code, str(error))
    if hasattr(error, "format_message"):  # Typer's usage errors have no public base class.
        message = error.format_message()
        hint = "" if "--help" in message else f"{'' if message[-1:] in '.?' else '.'} Try --help."
        return _Failure(BAD_INPUT, "usage", message + hint)
    if os.environ.get("LAPCRAFT_DEBUG"):
        raise error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        lines = f"{place}{error.strerror or error}.", *getattr(error, "__notes__", ())
        return _Failure(FAILED, "system", "\n".join(lines))
    if isinstance(error, MemoryError):
        return _Failure(FAILED, "system", "Out of memory. Use fewer cars, rays or weights.")
    message = f"{type(error).__name__}: {error}\nSet LAPCRAFT_DEBUG=1 to see where."
    return _Failure(FAILED, "internal", message)


def _never_lose_ctrl_c(arguments: Sequence[str]) -> None:
    """Python drops an exception raised in a finaliser or a C callback, as the compiler has many."""

    def on_interrupt(*_: object) -> None:
        _ctrl_c.set()
        raise KeyboardInterrupt

    def on_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            os._exit(_INTERRUPTION.report(arguments))
        if not _ctrl_c.is_set():
            sys.__unraisablehook__(dropped)

    sys.unraisablehook = on_dropped
    handle_interrupts(on_interrupt)


def main(early_interrupts: Sequence[int] = ()) -> None:
    arguments, output = sys.argv[1:], guard_streams()
    try:
        _never_lose_ctrl_c(arguments)
        with compiling_ahead():
            status = _INTERRUPTION.report(arguments) if early_interrupts else run(arguments)
        restore_default_interrupts()
    except KeyboardInterrupt:  # As the command began or ended.
        restore_default_interrupts()
        status = INTERRUPTED
    if output.fault and not status:
        status = FAILED
        if not isinstance(output.fault, BrokenPipeError):  # A closed pipe needs no message.
            problem = f"Standard output cannot be written ({output.fault.strerror})."
            note(f"{problem} The work is done; to see its result, send the output elsewhere.")
    gc.freeze()  # Or Python's last collections, of all that Numba made, take a third of a second.
    sys.exit(status)
