"""Which columns of a log a driver reads, and which it learns to write."""

from dataclasses import dataclass

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.checks import dead_sensors, faults
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.notes import Notes
from lapcraft.learn.logs.selection import Wanted, items, listed, select
from lapcraft.learn.logs.survey import Survey
from lapcraft.learn.logs.targets import Targets, control_in, found_targets, named_targets
from lapcraft.learn.logs.vocabulary import no_sensor
from lapcraft.model.drivers.columns import Column, Columns
from lapcraft.model.sensors.rays import MAX_RAYS, ray_name

MIN_ROWS = 50
_DEAD, _GAPS = "never changes", "text or gaps"
_EFFECTS_OF_STEERING = {"sideways_speed_mps", "yaw_rate_radps"}
"""They tell what the driver has just done, so they predict a log better than the rays do. A pupil
that leans on them keeps turning as it was, and crashes on the first road that is unlike the log's.
"""


@dataclass(frozen=True)
class Roles:
    inputs: tuple[int, ...]
    """Columns of the log, from 0. They and the targets hold no NaN."""
    targets: tuple[int, ...]
    """In the order of `CONTROLS`. There is never a pedal beside a throttle or a brake."""
    columns: Columns
    """The name, meaning and scale of each, in the same order, as a driver's file keeps them.

    Without notes the inputs mean `ray_0_m`, `ray_1_m`… and a control's scale is its largest value.
    """
    notes: Notes | None
    """The log's, if they explain every column chosen. Then the car is known and can be raced."""
    left_out: dict[str, str]
    """Why each other column is unused."""
    warnings: tuple[str, ...]
    """The log's own come first."""

    @property
    def summary(self) -> tuple[str, ...]:
        """What was chosen and why, as lines to print."""
        targets = (
            column.name if column.name == column.means else f"{column.name} ({column.means})"
            for column in self.columns.outputs
        )
        reasons: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            reasons.setdefault(reason, []).append(name)
        return (
            f"Targets: {', '.join(targets)}",
            f"Inputs ({len(self.inputs)}): {listed([c.name for c in self.columns.inputs])}",
            *(f"Left out: {listed(names)} ({reason})" for reason, names in reasons.items()),
        )


def choose(
    log: Log,
    inputs: Wanted | None = None,
    targets: Wanted | None = None,
    pedals: bool | None = None,
) -> Roles:
    """Take the columns that are asked for, and find the rest.

    With no `targets`, `pedals` says whether to learn them beside the steering. By default they are
    learnt unless the log's notes give a speed to hold.
    """
    survey = Survey(log)
    asked = [] if inputs is None else _named_inputs(log, inputs)
    if targets is not None:
        controls = named_targets(survey, targets)
    else:
        holds_speed = bool(log.notes and log.notes.held_speed_mps)
        controls = found_targets(survey, not holds_speed if pedals is None else pedals)
        controls = {m: c for m, c in controls.items() if m == "steering" or c not in asked}
    others = [column for column in range(len(log.names)) if column not in controls.values()]
    if inputs is not None:
        sensors = asked
        reasons = dict.fromkeys(sorted({*others} - {*sensors}), "not in --inputs")
    else:
        reasons = {c: reason for c in others if (reason := _unfit(survey, c, controls))}
        sensors = [column for column in others if column not in reasons]
    _check_usable(survey, sensors, controls)

    warnings = [*log.warnings, *_unused_sensors(survey, reasons)]
    if dead := [column for column in sensors if survey.is_dead(column)]:
        warnings.append(f"{dead_sensors(survey, dead)} Leave such columns out of --inputs.")
    if inputs is None and not log.has_header:
        warnings.append(
            "With no header, other controls and positions cannot be told from sensors, and they "
            f"leak the label. Choose the sensors with --inputs, counting from 1:\n{survey.table()}"
        )
    noted = _noted_columns(log, sensors, controls)
    if log.notes and not noted:
        warnings.append(
            "The log's notes do not give these columns these roles, so the car cannot be rebuilt "
            "and the drivers cannot be raced."
        )
    return Roles(
        tuple(sensors),
        tuple(controls.values()),
        noted or _foreign_columns(survey, sensors, controls),
        log.notes if noted else None,
        {log.names[column]: reason for column, reason in reasons.items()},
        (*warnings, *faults(survey, sensors, controls)),
    )


def _named_inputs(log: Log, wanted: Wanted) -> list[int]:
    each = (select(log, item, "--inputs") for item in items(wanted, "--inputs"))
    return list(dict.fromkeys(column for columns in each for column in columns))


def _unfit(survey: Survey, column: int, controls: Targets) -> str | None:
    """Why a column is no input unless it is asked for."""
    log, name = survey.log, survey.log.names[column]
    if control := control_in(survey, column):
        if control.means in controls:
            return f"would leak {log.names[controls[control.means]]}"
        return "a control, never moved" if survey.is_dead(column) else "a control"
    if log.notes:
        means = {noted.name: noted.means for noted in log.notes.columns.inputs}
        if name not in means:
            return "not in the log's notes"
        if means[name] in _EFFECTS_OF_STEERING and not log.notes.may_have_used(means[name]):
            return "an effect of steering, which a pupil would copy"
    elif what := no_sensor(name):
        return what
    if column in log.gaps:
        return _GAPS
    if survey.is_dead(column):
        return _DEAD
    return "only rises, like a clock" if not log.notes and survey.is_clock(column) else None


def _unused_sensors(survey: Survey, reasons: dict[int, str]) -> list[str]:
    log, warnings = survey.log, []
    if dead := [column for column, reason in reasons.items() if reason == _DEAD]:
        warnings.append(f"{dead_sensors(survey, dead)} Left out.")
    for column, reason in reasons.items():
        if reason == _GAPS and survey.size[column] >= 0:
            warnings.append(f"{log.gaps[column]} Left out, since many of its cells are like that.")
    return warnings


def _check_usable(survey: Survey, sensors: list[int], controls: Targets) -> None:
    log = survey.log
    for means, column in controls.items():
        if column in sensors:
            raise InputError(
                f"--inputs: {log.names[column]} is a target, the {means}, so it cannot be an input "
                "too. Leave it out of --inputs, or name other --targets."
            )
    for column in (*controls.values(), *sensors):
        if column in log.gaps:
            raise InputError(
                f"{log.gaps[column]} Too many of its cells are like that to skip their rows.\n"
                "Fill them in, or choose other columns with --inputs and --targets."
            )
    if len(log.values) < MIN_ROWS:
        names = ", ".join(log.names[column] for column in controls.values())
        raise InputError(
            f"{log.title}: {len(log.values)} rows are too few to learn from; the least is "
            f"{MIN_ROWS}. The columns are understood ({len(sensors)} inputs, and {names} to "
            "learn), so record more: a driver needs thousands of rows, several minutes of driving.",
            code="too_few_rows",
        )
    if all(map(survey.is_dead, controls.values())) or (
        "steering" in controls and survey.is_dead(controls["steering"])
    ):
        column = next(iter(controls.values()))
        raise InputError(
            f"{log.title}: {log.names[column]} is {survey.looks(column)}, so there is nothing to "
            "learn. Record some bends, or name another column with --targets."
        )
    if all(map(survey.is_dead, sensors)):
        cause = dead_sensors(survey, sensors) if sensors else "No column looks like a sensor."
        raise InputError(
            f"{log.title}: there is nothing to steer by. {cause} Its columns, counting from 1:\n"
            f"{survey.table()}\nName others with --inputs, or check what writes the log."
        )
    if len(sensors) > MAX_RAYS:
        raise InputError(
            f"{log.title}: {len(sensors):,} inputs are more than the limit of {MAX_RAYS:,}. "
            "Choose some with --inputs."
        )


def _noted_columns(log: Log, sensors: list[int], controls: Targets) -> Columns | None:
    if not log.notes:
        return None
    read = {column.name: column for column in log.notes.columns.inputs}
    written = {(column.means, column.name): column for column in log.notes.columns.outputs}
    try:
        return Columns(
            inputs=tuple(read[log.names[column]] for column in sensors),
            outputs=tuple(written[means, log.names[c]] for means, c in controls.items()),
        )
    except KeyError:
        return None


def _foreign_columns(survey: Survey, sensors: list[int], controls: Targets) -> Columns:
    names = survey.log.names
    return Columns(
        inputs=tuple(Column(name=names[c], means=ray_name(n)) for n, c in enumerate(sensors)),
        outputs=tuple(
            Column(name=names[column], means=means, scale=_full_scale(survey, column, means))
            for means, column in controls.items()
        ),
    )


def _full_scale(survey: Survey, column: int, means: str) -> float:
    """A brake may be logged as a negative number."""
    size = max(float(survey.size[column]), 1e-20)
    if size >= 1e30:
        raise InputError(
            f'{survey.log.title}: "{survey.log.names[column]}" reaches {size:.3g}, which no '
            "control does. Remove those rows, or choose another column with --targets."
        )
    return -size if means == "brake" and survey.high[column] <= 0 < -survey.low[column] else size
