"""The comments at the head of a run's recipe, by which the files that it wrote are known.

A user may put tracks of their own beside a run's, edit one, or add one to its recipe. So a name
proves nothing, and each track and opponent has a checksum.
"""

import json
import re
import zlib
from collections.abc import Mapping
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import marked_texts, read_json, unnoted
from lapcraft.io.versions import versions

_MADE_WITH = r"\A# Made with (?:Lapcraft|NumPy) "
_CHECKSUMS = "# Checksums of its tracks and opponents:"
_CHECKSUMS_LINE = re.compile(f"^{_CHECKSUMS}.*\n", re.MULTILINE)
_LISTED = r'"((?:tracks|opponents)/[0-9]{1,9}\.json)"'


def stamp(documents: Mapping[Path, object]) -> str:
    """For a run that writes these JSON documents."""
    checksums = (_checksum(path, document) for path, document in documents.items())
    return f"{_made_with()}{_CHECKSUMS} {' '.join(checksums)}\n"


def stamp_in(recipe: Path) -> str:
    """The one that a run has, with today's versions."""
    return _made_with() + "".join(_CHECKSUMS_LINE.findall("".join(marked_texts(recipe, ""))))


def stamped_files(recipe: Path, has_checkpoint: bool) -> set[Path] | None:
    """The tracks and opponents that a run wrote beside its recipe. None if no run wrote that.

    Beside a checkpoint, it is a run's even if its comments were edited out. With no checksums, as
    in the first release, the files are all those that it lists.
    """
    texts, found = marked_texts(recipe, _LISTED if has_checkpoint else _MADE_WITH), set[Path]()
    for text in texts:
        if line := _CHECKSUMS_LINE.search(text):
            paths = (p for each in ("tracks", "opponents") for p in recipe.parent.glob(f"{each}/*"))
            checksums = set(line[0].split())
            found |= {path for path in paths if _checksum_of_file(path) in checksums}
        else:
            found |= {recipe.parent / name for name in re.findall(_LISTED, text)}
    return found if texts else None


def _made_with() -> str:
    return f"# Made with {', '.join(f'{name} {each}' for name, each in versions().items())}.\n"


def _checksum(path: Path, document: object) -> str:
    """With its name, so that a copy under another name is not the run's."""
    return f"{zlib.crc32(json.dumps([path.parent.name, path.name, document]).encode()):08x}"


def _checksum_of_file(path: Path) -> str | None:
    if not (path.stem.isdigit() and path.is_file()):
        return None
    try:
        with unnoted():
            return _checksum(path, read_json(path))
    except InputError:
        return None
