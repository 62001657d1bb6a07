"""From the command line's argument to a working folder, and what to open in it."""

from pathlib import Path
from typing import NamedTuple

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.files import as_path
from lapcraft.learn.recipes.builtin import FILES


class Opening(NamedTuple):
    """What the Train room begins with, by its name in the library; or neither, for its default."""

    recipe: str | None = None
    run: str | None = None


def find_opening(source: str | None) -> tuple[Path, Opening]:
    """A recipe or run that is not under the current folder brings its own working folder."""
    here = Path.cwd().resolve()
    if source is None:
        return here, Opening()
    if source.strip().lower() in FILES:
        return here, Opening(recipe=source.strip().lower())
    path = as_path(source).resolve()
    if not path.exists():
        problem = f'No file, folder or built-in recipe is called "{source}".'
        raise InputError(f"{problem} {suggest(source, FILES)}", code="not_found")
    is_run = (path / "recipe.toml").is_file() and (path / "tracks/1.json").is_file()
    if path.is_dir() and not is_run:
        return path, Opening()
    if not is_run and path.suffix.lower() != ".toml":
        raise InputError(f"{source} is not a recipe, which is TOML. Open it from the studio.")
    inside = here in path.parents and "/." not in f"/{path.relative_to(here).as_posix()}"
    folder = here if inside else path.parent
    folder = folder.parent if is_run and not inside and folder.name == "runs" else folder
    name = f"./{path.name}" if path.name in FILES else path.name
    name = name if path.parent == folder else path.relative_to(folder).as_posix()
    return folder, Opening(run=name) if is_run else Opening(recipe=name)
