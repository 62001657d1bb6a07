"""Putting things in a studio's library, and taking them out, as its views do."""

import httpx

from lapcraft.apps.studio.places import Place, save_at
from tests.apps.studio.serving import AS_THE_PAGE, PATIENCE_S


def save_driver(library, driver, wish, track="oval"):
    return save_at(library, driver, Place.named(library, track), wish)


def own(library, kind):
    return {entry.name for entry in getattr(library.refresh(), kind) if not entry.builtin}


def card(studio, kind, name):
    return studio.rooms["keep"].ask("card", kind=kind, name=name)


def fetch(url, path):
    options = {"trust_env": False, "timeout": PATIENCE_S, "follow_redirects": True}
    return httpx.get(url + path, headers=AS_THE_PAGE, **options).raise_for_status().content
