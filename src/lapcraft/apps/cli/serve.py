"""`lapcraft serve`."""

import contextlib
import sys
from typing import Annotated, Any

from typer import Option

from lapcraft.apps.cli.flags import BuiltInCarFlag, DriverArgument, SetFlag
from lapcraft.apps.cli.output import JsonFlag, emit, note
from lapcraft.apps.cli.track_options import with_track_options


@with_track_options
def serve(
    track_options: dict[str, Any],
    driver: DriverArgument,
    host: Annotated[
        str,
        Option(
            metavar="H", help="The address to listen on. Any but loopback needs LAPCRAFT_API_KEY."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="P", help="The port to listen on. 0 picks a free one.")
    ] = 8000,
    track: Annotated[
        str | None,
        Option(
            "--track",
            metavar="TRACK",
            help="The track, for a driver that follows a route or a plan.",
        ),
    ] = None,
    car: BuiltInCarFlag = None,
    settings: SetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Offer a driver as a web service, until Ctrl-C. The key, if any, is LAPCRAFT_API_KEY."""
    from lapcraft.apps.serve.address import listen, url_of
    from lapcraft.sim.remote.access import is_loopback, read_key

    key = read_key()
    with listen(host, port, key) as listener:
        from lapcraft.apps.serve.app import make_app
        from lapcraft.apps.serve.load import load_service
        from lapcraft.apps.serve.server import make_server
        from lapcraft.io.settings import parse_settings

        service = load_service(driver, track, track_options, parse_settings(settings or []), car)
        server, url = make_server(make_app(service, key)), url_of(listener)
        found = {"url": url, "docs_url": f"{url}/docs", "needs_key": bool(key)}
        if not is_loopback(listener.getsockname()[0]):
            note("The key travels unencrypted. Beyond a network that you trust, use a TLS proxy.")
        with contextlib.suppress(KeyboardInterrupt):
            emit(found, f"Serving: {url}\nTry it: {url}/docs", as_json)
            sys.stdout.flush()
            note(f"Requests need {'the' if key else 'no'} key. Ctrl-C stops.")
            server.run([listener])
    note("Stopped.")
