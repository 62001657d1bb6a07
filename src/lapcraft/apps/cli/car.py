"""`lapcraft car`."""

from typing import Annotated

import typer
from typer import Argument, Option

from lapcraft.apps.cli.output import JsonFlag, emit, note, table
from lapcraft.io.files import as_path, keeping_inputs
from lapcraft.io.shell import command_line

app = typer.Typer(help="Fit a car to your game's, and look at cars.", no_args_is_help=True)


@app.command()
@keeping_inputs()
def fit(
    logs: Annotated[
        list[str], Argument(metavar="LOG", help="Logs of one car's time, pose and controls.")
    ],
    out: Annotated[
        str, Option(metavar="FILE", help="The car file. Its picture goes beside it.")
    ] = "car.toml",
    scale: Annotated[
        float | None, Option(metavar="METRES", help="Metres to one of the game's units or pixels.")
    ] = None,
    axes: Annotated[
        str | None,
        Option(metavar="RIGHT,UP", help="The game's axes that point right and up, such as x,-y."),
    ] = None,
    length_m: Annotated[float | None, Option(metavar="METRES", help="The body's length.")] = None,
    width_m: Annotated[float | None, Option(metavar="METRES", help="The body's width.")] = None,
    origin_m: Annotated[
        float | None,
        Option(
            metavar="METRES",
            help="How far the logged point is ahead of the body's centre. By default it is fitted.",
        ),
    ] = None,
    like: Annotated[
        str | None,
        Option(
            metavar="CAR",
            help="Take the body, mass, sensors and kind of controls from this preset or file.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="MODEL",
            help="Fit only bicycle or arcade. By default the better is kept.",
        ),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="ROLES",
            help="Columns that are not found by name, such as heading=rot,steering=7.",
        ),
    ] = None,
    rate_hz: Annotated[
        float | None,
        Option(metavar="HZ", help="The rows or frames to a second, for a log with no times."),
    ] = None,
    pick: Annotated[
        int | None,
        Option(
            metavar="NUMBER", help="Which car of a log that has several. The default is the lowest."
        ),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the car file.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fit a car to a couple of minutes of driving in your game."""
    from lapcraft.io.schema import parse
    from lapcraft.learn.fitting.fit import fit_car
    from lapcraft.learn.fitting.options import FitOptions
    from lapcraft.learn.fitting.output import car_settings, output_paths, save
    from lapcraft.learn.recipes.builtin import GAME_RECIPE

    given = {"scale": scale, "axes": axes, "length_m": length_m, "width_m": width_m}
    given |= {"origin_m": origin_m, "like": like, "model": model, "columns": columns}
    options = parse(FitOptions, given | {"rate_hz": rate_hz, "pick": pick}, "car fit")
    car_path, picture_path = output_paths(out, overwrite=overwrite)
    fitted = fit_car([as_path(log) for log in logs], options, car_path.stem)
    save(fitted, car_path, picture_path)
    for text in fitted.notes:
        note(text)

    car, drive, game = fitted.best.car, fitted.drive, fitted.drive.game
    drifts = {each.car.model: each.drift for each in fitted.candidates}
    payload = {
        "car_path": str(car_path),
        "png_path": str(picture_path),
        "model": car.model,
        "drift_m": fitted.best.drift.median_m,
        "drift": {name: drift._asdict() for name, drift in drifts.items()},
        "never_exercised": fitted.never_exercised,
        "columns": drive.columns,
        "stretches": fitted.fitted_count,
        "held_out_stretches": len(fitted.held_out.places),
        "breaks": drive.breaks,
        "warnings": fitted.notes,
        "car": car_settings(car),
    }
    rows = [
        (
            f"{name}{' (chosen)' * (name == car.model)}",
            f"{drift.median_m:.2g} m ({drift.share:.2%} of the way)",
            f"{drift.ninth_decile_m:.2g} m",
            f"{drift.heading_deg:.2g}°",
        )
        for name, drift in drifts.items()
    ]
    flags = "--car", car_path, "--track", "TRACK", "--scale", f"{game.scale:g}", "--axes", game.axes
    lines = [
        f"Read {', '.join(drive.columns.values())}. Positive steering turns {game.steering}.",
        f"Fitted to {fitted.fitted_count} stretches of a second, clear of {drive.breaks} pauses, "
        f"respawns and wall hits. Drift over {len(fitted.held_out.places)} that were held out:",
        "",
        table(("model", "median", "9 in 10 within", "heading"), rows),
        "",
        *["The log never exercised:"] * bool(fitted.never_exercised),
        *(f"  {name}: {text}" for name, text in fitted.never_exercised.items()),
        f"Car: {car_path}",
        f"Picture: {picture_path}",
        "No fit is exact, so train with the recipe that keeps clear of the walls:",
        "  " + command_line("lapcraft", "train", GAME_RECIPE, *flags),
    ]
    emit(payload, "\n".join(lines), as_json)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="CAR", help="A preset or a car file.")],
    as_json: JsonFlag = False,
) -> None:
    """Check a car, test it, and print it as TOML to copy and change."""
    from lapcraft.learn.fitting.output import car_settings, car_toml
    from lapcraft.learn.fitting.performance import performance_of
    from lapcraft.model.cars.load import build_car, car_table

    car = build_car(car_table(name), None, "car show")
    performance = performance_of(car)
    stops = (
        "never stops"
        if performance.stopping_m is None
        else f"stops in {performance.stopping_m:.3g} m"
    )
    remark = (
        f"It reaches {performance.top_speed_mps:.3g} m/s, and half of that in "
        f"{performance.to_half_speed_s:.2g} s. From that speed it {stops}."
    )
    payload = {"car": car_settings(car), "performance": performance._asdict()}
    emit(payload, car_toml(car, [remark]).rstrip(), as_json)
