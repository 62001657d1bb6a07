"""What a page and the server say to each other. JSON has a `type`; a binary message is a frame."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json

STUDIO = "studio"
"""Stands for a room in the topics and notices that belong to none."""

Level = Literal["info", "warning", "error"]


class Look(BaseModel):
    """The page shows this room, or none, and so wants its frames."""

    type: Literal["look"]
    room: str | None


class Ack(BaseModel):
    """The page has taken a frame, and can take the next. Flat out, it rests before it says so."""

    type: Literal["ack"]


class Ask(BaseModel):
    """Run a command. With no `id` there is no reply, and an error comes as a notice."""

    type: Literal["ask"]
    id: int | None = None
    room: str
    command: Annotated[str, Field(max_length=100)]
    args: dict[str, Any] = {}


class Topic(BaseModel):
    """A topic's latest value. All are sent on connecting, and each before any later frame."""

    type: Literal["topic"] = "topic"
    room: str
    topic: str
    value: Any


class Looking(BaseModel):
    """The frames that follow are this room's."""

    type: Literal["looking"] = "looking"
    room: str | None


class Reply(BaseModel):
    type: Literal["reply"] = "reply"
    id: int
    value: Any = None
    error: str | None = None


class Notice(BaseModel):
    """Words to show once."""

    type: Literal["notice"] = "notice"
    room: str
    level: Level
    text: str


FromPage = Look | Ack | Ask
ToPage = Topic | Looking | Reply | Notice

FROM_PAGE: TypeAdapter[FromPage] = TypeAdapter(Annotated[FromPage, Field(discriminator="type")])


def encode(message: ToPage) -> str:
    """As JSON, in which an array is a list and a number that is not finite is null."""
    return to_json(dict(message), inf_nan_mode="null", fallback=lambda each: each.tolist()).decode()
