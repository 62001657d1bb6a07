"""Joins the browser's modules, the style sheets and a page's data into one offline HTML file."""

import base64
import html
import json
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

_SIBLING_IMPORT = re.compile(r'from "\./([\w-]+\.js)";')

_SHEETS = (
    "tokens",
    "controls",
    "maps",
    "charts",
    "page",
    "replay",
    "figures",
    "service",
    "studies",
    "imitation",
    "narrow",
)

_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
)

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Lapcraft</title>
<link rel="icon" href="{icon}">
<style>
{style}</style>
<script type="importmap">{imports}</script>
</head>
<body>
<noscript>This page is drawn by JavaScript. Allow it for this file; it uses no network.</noscript>
<script type="application/json" id="page-data">{data}</script>
<script type="module">import "lapcraft/{entry}";</script>
</body>
</html>
"""


def render_page(
    title: str,
    entry: str,
    data: Mapping[str, object],
    *,
    served: bool = False,
    sheets: Sequence[str] = _SHEETS,
    modules: Mapping[str, str] | None = None,
) -> str:
    """A page that runs the module `js/{entry}`, which finds `data` through `pageData()`.

    One that is `served` may make requests of its own server. `modules` are further sources, which
    it can import by name.
    """
    given = {name: _data_url("text/javascript", text) for name, text in (modules or {}).items()}
    return _PAGE.format(
        policy=_POLICY + "; connect-src 'self'" * served,
        title=html.escape(title),
        icon=_data_url("image/svg+xml", _asset("icon.svg")),
        style="".join(_asset(f"css/{sheet}.css") for sheet in sheets),
        imports=_script_json({"imports": _import_map(entry) | given}),
        data=_script_json(data),
        entry=entry,
    )


def _import_map(entry: str) -> dict[str, str]:
    """`entry` and all that it imports, as data URLs.

    A relative import means nothing inside a data URL, so each becomes a name in the map.
    """
    urls: dict[str, str] = {}
    waiting = [entry]
    while waiting:
        name = waiting.pop()
        if (key := f"lapcraft/{name}") not in urls:
            source = _asset(f"js/{name}")
            waiting += _SIBLING_IMPORT.findall(source)
            mapped = _SIBLING_IMPORT.sub(r'from "lapcraft/\1";', source)
            urls[key] = _data_url("text/javascript", f"{mapped}//# sourceURL={key}\n")
    return urls


def _asset(name: str) -> str:
    return files("lapcraft.view.web").joinpath(name).read_text(encoding="utf-8")


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(text.encode()).decode()}"


def _script_json(value: object) -> str:
    """JSON with no `<`, so that no text in it can close its script element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
