"""`lapcraft studio`."""

import contextlib
import logging
import os
import secrets
import sys
from typing import Annotated

from typer import Argument, Option

from lapcraft.apps.cli.output import JsonFlag, emit, note
from lapcraft.io.interrupts import deferred_interrupt


def studio(
    source: Annotated[
        str | None,
        Argument(
            metavar="[RECIPE or DIR]",
            help="A recipe to train, a run to go on with, or a folder to work in.",
        ),
    ] = None,
    port: Annotated[
        int, Option(metavar="P", help="The port to listen on. 0 picks a free one.")
    ] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Watch cars learn in a browser, and drive against them. Ctrl-C saves and stops."""
    from lapcraft.apps.serve.address import listen, url_of
    from lapcraft.apps.studio.browser import browser_at
    from lapcraft.apps.studio.opening import find_opening

    folder, opening = find_opening(source)
    with listen("127.0.0.1", port, None) as listener, contextlib.ExitStack() as stack:
        token = secrets.token_hex(24)
        url = f"{url_of(listener)}/?token={token}"
        emit({"url": url, "folder": str(folder)}, f"Studio: {url}", as_json)
        sys.stdout.flush()
        note(f"Working in {folder}. Ctrl-C saves and stops.")
        if not no_browser:  # It starts up while we do.
            stack.enter_context(browser_at(url))

        from lapcraft.apps.studio.app import make_studio_server
        from lapcraft.apps.studio.studio import Studio

        # The library's notes are about flags that this command does not have.
        logging.getLogger("lapcraft").setLevel(logging.WARNING)
        state = Studio(folder, opening)
        try:
            with contextlib.suppress(KeyboardInterrupt):
                state.warm_up()
                make_studio_server(state, token).run([listener])
        finally:
            with deferred_interrupt():
                state.close()
    note("Stopped.")
    if state.is_busy:  # A compile cannot be cut short, and Python may crash if it exits under one.
        os._exit(0)
