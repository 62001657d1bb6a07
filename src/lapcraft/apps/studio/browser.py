"""Opens the user's browser at an address that other accounts must not see."""

import html
import logging
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def browser_at(url: str) -> Iterator[None]:
    """Any account can read a command line, so the browser gets a private file that leads on."""
    # A browser that is a snap, as Ubuntu's is, sees neither /tmp nor hidden folders.
    parent = Path.home() if Path("/snap").is_dir() else None
    with ExitStack() as stack:
        try:
            folder = tempfile.TemporaryDirectory(
                prefix="lapcraft-studio-", dir=parent, ignore_cleanup_errors=True
            )
            page = Path(stack.enter_context(folder), "open.html")
            page.write_text(_PAGE.format(url=html.escape(url)), "utf-8")
        except OSError as error:
            logging.getLogger("lapcraft").warning("Open the address yourself: %s.", error)
        else:
            threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield


_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url={url}">
<title>Lapcraft studio</title>
<a href="{url}">Open the studio</a>
"""
