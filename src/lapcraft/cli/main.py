"""The `lapcraft` command. Commands import the library only when they run, so help is instant."""

import io
import json
import logging
import os
import sys
from collections.abc import Sequence

import typer

from lapcraft.cli import race, recipe, track, train
from lapcraft.cli.output import note
from lapcraft.errors import InputError

BAD_INPUT, INTERRUPTED, FAILED = 2, 130, 1

app = typer.Typer(
    help="Make AI drivers for racing cars.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(train.train)
app.command()(race.race)
app.add_typer(track.app, name="track")
app.add_typer(recipe.app, name="recipe")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    log, notes = logging.getLogger("lapcraft"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        status = app(list(arguments) or ["--help"], prog_name="lapcraft", standalone_mode=False)
        return int(status or 0)
    except InputError as error:
        status, code, message = BAD_INPUT, error.code, str(error)
    except (KeyboardInterrupt, typer.Abort):
        status, code, message = INTERRUPTED, "interrupted", "Interrupted."
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status, code, message = FAILED, "system", f"{place}{error.strerror or error}."
    except Exception as error:
        if os.environ.get("LAPCRAFT_DEBUG"):
            raise
        if hasattr(error, "format_message"):  # Typer's usage errors have no public base class.
            status, code, message = BAD_INPUT, "usage", f"{error.format_message()} Try --help."
        else:
            status, code = FAILED, "internal"
            message = f"{type(error).__name__}: {error}\nSet LAPCRAFT_DEBUG=1 to see where."
    finally:
        log.removeHandler(notes)
    note(message)
    if "--json" in arguments:
        print(json.dumps({"error": {"code": code, "message": message}}))
    return int(status)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.exit(run(sys.argv[1:]))
