"""One page's WebSocket: its messages go to the rooms, and its outbox comes back."""

import asyncio
import contextlib
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.messages import FROM_PAGE, STUDIO, Ack, Ask, Look, Notice, Reply, encode
from lapcraft.apps.studio.outbox import Outbox
from lapcraft.apps.studio.room import Room
from lapcraft.apps.studio.studio import Studio

_TRY_LATER = 1013


class Connection:
    def __init__(self, studio: Studio, socket: WebSocket) -> None:
        self._studio, self._socket = studio, socket
        self._loop, self._due = asyncio.get_running_loop(), asyncio.Event()
        self._outbox = Outbox(self._wake)

    async def serve(self) -> None:
        broadcaster = self._studio.broadcaster
        await self._socket.accept()
        if len(broadcaster.pages) >= limits.PAGES:
            reason = f"{limits.PAGES} pages are open already. Close one."
            return await self._socket.close(_TRY_LATER, reason)
        broadcaster.join(self._outbox)
        helpers = [
            asyncio.create_task(self._send()),
            asyncio.create_task(asyncio.to_thread(self._studio.library.refresh)),
        ]
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                await self._handle(message.get("text") or "")
        finally:
            broadcaster.leave(self._outbox)
            self._wake_rooms()
            for task in helpers:
                task.cancel()

    def _wake(self) -> None:
        with contextlib.suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._due.set)

    def _wake_rooms(self) -> None:
        for room in self._studio.rooms.open.values():
            room.wake()

    async def _send(self) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while await self._due.wait():
                self._due.clear()
                for each in self._outbox.take():
                    key = "text" if isinstance(each, str) else "bytes"
                    await self._socket.send({"type": "websocket.send", key: each})

    async def _handle(self, text: str) -> None:
        try:
            message = FROM_PAGE.validate_json(text)
        except ValidationError:
            return self._send_error(None, "The page sent something unexpected. Reload it.")
        if isinstance(message, Ack):
            return self._outbox.acknowledge()
        try:
            if isinstance(message, Look):
                if message.room is not None:
                    await self._room(message.room)
                self._studio.broadcaster.look(self._outbox, message.room)
                self._wake_rooms()
            else:
                outcome = (await self._room(message.room)).submit(message.command, message.args)
                outcome.add_done_callback(partial(self._answer, message))
        except Exception as error:
            self._send_error(getattr(message, "id", None), self._studio.context.explain(error))

    async def _room(self, name: str) -> Room:
        rooms = self._studio.rooms
        return rooms.open.get(name) or await asyncio.to_thread(rooms.__getitem__, name)

    def _answer(self, ask: Ask, outcome: Future[Any]) -> None:
        try:
            value = outcome.result()
            if ask.id is not None:
                self._outbox.put(encode(Reply(id=ask.id, value=value)))
        except Exception as error:
            self._send_error(ask.id, self._studio.context.explain(error))

    def _send_error(self, number: int | None, text: str) -> None:
        if number is None:
            self._outbox.put(encode(Notice(room=STUDIO, level="error", text=text)))
        else:
            self._outbox.put(encode(Reply(id=number, error=text)))
