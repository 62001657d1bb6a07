"""Downloads and uploads.

`GET /files/NAME` gives a file of the working folder. `POST /files?name=FILE`, whose body is the
file, answers with an `Uploaded`; a refusal is `{"error": {"code", "message"}}`.
"""

import asyncio
from pathlib import PureWindowsPath

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.responses import FileResponse, Response

from lapcraft.errors import InputError
from lapcraft.files import replacing
from lapcraft.studio import limits
from lapcraft.studio.catalogue import UPLOADS, Kind, kind_of
from lapcraft.studio.studio import Studio


class Uploaded(BaseModel):
    name: str
    kind: Kind | None


def file_routes(studio: Studio) -> APIRouter:
    router, library = APIRouter(), studio.library

    @router.get("/files/{name:path}")
    def download(name: str) -> Response:
        path = library.path(name)
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    @router.post("/files")
    async def upload(request: Request, name: str) -> Uploaded:
        given = PureWindowsPath(name)
        path = library.new_path(UPLOADS, given.stem, given.suffix.lower())
        with replacing(path) as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > limits.UPLOAD_BYTES:
                    raise InputError(f"{given.name} is too large.", code="too_large")
                file.write(chunk)
        await asyncio.to_thread(library.refresh)
        return Uploaded(name=library.name_of(path), kind=kind_of(path, expected=True))

    return router
