"""The routes that take files in and out of the working folder, and their URLs.

A refusal is `{"error": {"code", "message"}}`. Each route imports the engine only when it is used,
so that the first page does not wait for it.
"""

import asyncio
import io
import zipfile
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse, HTMLResponse, Response

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.catalogue import UPLOADS
from lapcraft.apps.studio.file_kinds import Kind, kind_of, suffixes
from lapcraft.apps.studio.library import Library
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to, read_bytes, replacing

Form = Literal["driver.json", "track.json", "track.csv", "recipe.toml"]

_ZIP = ".zip"
_OPAQUE = "application/octet-stream"
"""A browser saves a file of this type, and never runs what is in it."""
_REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' data:; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'none'"
)
"""A run may come from anyone, so its report runs in a sandbox, with no network."""


class Uploaded(BaseModel):
    name: str
    kind: Kind


def file_url(name: str) -> str:
    return f"/files/{quote(name.removeprefix('./'))}"


def export_url(form: Form, name: str) -> str:
    return f"/export/{form}?name={quote(name)}"


def target_url(to: str, name: str) -> str:
    return f"/driver-as/{to}?name={quote(name)}"


def report_url(name: str) -> str:
    return f"/report?name={quote(name)}"


def file_routes(library: Library) -> APIRouter:
    router, arriving = APIRouter(), asyncio.Semaphore(limits.UPLOADS)

    @router.get("/files/{name:path}")
    def download(name: str) -> Response:
        """A file as it is, or a run's folder as a zip."""
        from lapcraft.apps.studio.archives import zipped

        path = library.path(name)
        if path.is_dir():
            return _attachment(library.reading(name, partial(zipped, path)), f"{path.name}.zip")
        library.reading(name, lambda: None)  # A run that is training saves itself first.
        return FileResponse(path, filename=path.name, media_type=_OPAQUE)

    @router.get("/export/{form}")
    def export(form: Form, name: str) -> Response:
        """Anything in the library, built-ins included, in one of Lapcraft's formats."""
        from lapcraft.apps.studio.downloads import in_own_format

        stem = Path(name).stem.replace(":", "-")
        text = library.reading(name, partial(in_own_format, library, form, name))
        return _attachment(text.encode(), stem + Path(form).suffix)

    @router.get("/driver-as/{to}")
    def driver_as(to: str, name: str) -> Response:
        """What `lapcraft export` writes by default. Several files come as a zip."""
        from lapcraft.apps.studio.downloads import exported_files

        files = library.reading(name, partial(exported_files, library, to, name))
        if len(files) == 1:
            ((file, data),) = files.items()
            return _attachment(data, file)
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file, data in files.items():
                archive.writestr(file, data)
        return _attachment(packed.getvalue(), f"{next(iter(files))}.zip")

    @router.get("/report")
    def report(name: str) -> Response:
        from lapcraft.learn.runs.folder import REPORT_FILE

        with confined_to(library.folder):
            page = library.reading(name, partial(read_bytes, library.path(name) / REPORT_FILE))
        return HTMLResponse(page, headers={"content-security-policy": _REPORT_POLICY})

    @router.post("/files")
    async def upload(request: Request, name: str) -> Uploaded:
        """The body is the file. It gets a safe and unused name, and is listed once it is read."""
        given = PureWindowsPath(name[-200:])
        if given.suffix.lower() not in {*suffixes(), _ZIP}:
            raise _unknown(given)
        if arriving.locked():
            raise InputError("Other files are still arriving. Try again soon.", code="busy")
        async with arriving:
            body = await _body(request, given.name)
            return await asyncio.to_thread(_store, library, given, body)

    return router


async def _body(request: Request, name: str) -> io.BytesIO:
    limit = f"{limits.UPLOAD_BYTES / 2**20:g} MB"
    too_large = InputError(
        f"{name} is over the limit of {limit} for an upload. Copy it into the working folder.",
        code="too_large",
    )
    if int(request.headers.get("content-length", 0)) > limits.UPLOAD_BYTES:
        raise too_large
    body = io.BytesIO()
    try:
        async for chunk in request.stream():
            if body.tell() + len(chunk) > limits.UPLOAD_BYTES:
                raise too_large
            body.write(chunk)
    except ClientDisconnect:
        raise InputError(f"{name} did not arrive whole. Try again.") from None
    if not body.tell():
        raise InputError(f"{name} is empty. Save or download it again.")
    return body


def _store(library: Library, given: PureWindowsPath, body: io.BytesIO) -> Uploaded:
    from lapcraft.apps.studio.archives import unzip_run

    if given.suffix.lower() == _ZIP:
        return Uploaded(name=library.name_of(unzip_run(library, given, body)), kind="runs")
    if (kind := kind_of(body, given.suffix, expected=True)) is None:
        raise _unknown(given)
    path = library.new_path(UPLOADS, given.stem, given.suffix.lower())
    with confined_to(library.folder), replacing(path) as file:
        file.write(body.getbuffer())
    library.unread.add(path)
    return Uploaded(name=library.name_of(path), kind=kind)


def _unknown(given: PureWindowsPath) -> InputError:
    known = ", ".join(sorted(filter(None, {*suffixes(), _ZIP})))
    return InputError(
        f"{given.name} is not a track, driver, recipe, log or run. Those end in one of: {known}.",
        code="unknown_format",
    )


def _attachment(data: bytes, name: str) -> Response:
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return Response(data, media_type=_OPAQUE, headers={"content-disposition": disposition})
