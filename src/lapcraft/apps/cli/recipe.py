"""`lapcraft recipe`."""

from typing import Annotated

import typer

from lapcraft.apps.cli.output import JsonFlag, emit, table

app = typer.Typer(help="Look at recipes.", no_args_is_help=True)


@app.command("list")
def list_recipes(as_json: JsonFlag = False) -> None:
    """List the built-in recipes."""
    import tomllib

    from lapcraft.learn.recipes.builtin import FILES

    rows = [
        (name, tomllib.loads(path.read_text(encoding="utf-8"))["description"])
        for name, path in FILES.items()
    ]
    recipes = [{"name": name, "description": description} for name, description in rows]
    emit({"recipes": recipes}, table(("recipe", "what it does"), rows), as_json)


@app.command()
def show(
    name: Annotated[
        str,
        typer.Argument(metavar="RECIPE", help="A built-in recipe, a TOML file or a run folder."),
    ],
    full: Annotated[
        bool, typer.Option("--full", help="Print every setting, with the car's figures filled in.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a recipe, and print it as TOML to copy and change."""
    from lapcraft.io.files import read_text
    from lapcraft.learn.recipes.builtin import FILES

    if name in FILES and not (full or as_json):  # It needs no checking, and so no engine.
        emit({}, read_text(FILES[name]).rstrip(), as_json)
        return

    from lapcraft.learn.recipes.load import load_job
    from lapcraft.learn.recipes.read import recipe_path

    recipe = load_job(name).recipe
    text = recipe.as_toml() if full else read_text(recipe_path(name))
    emit({"recipe": recipe.as_settings()}, text.rstrip(), as_json)
