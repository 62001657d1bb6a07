"""Runs an application on uvicorn."""

import uvicorn
from starlette.types import ASGIApp


def make_server(app: ASGIApp, *, message_bytes: int = 0) -> uvicorn.Server:
    """`run([listener])` serves until Ctrl-C, or until `should_exit` is set.

    With `message_bytes`, it takes WebSockets whose messages are no longer than that.
    """
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="websockets-sansio" if message_bytes else "none",
        ws_max_size=message_bytes,
        ws_per_message_deflate=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
    )
    return _Server(config)


class _Server(uvicorn.Server):
    async def shutdown(self, *args: object, **kwargs: object) -> None:
        """An answer takes no time, so a request that is unfinished is waiting for its client."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(*args, **kwargs)  # type: ignore[arg-type]
