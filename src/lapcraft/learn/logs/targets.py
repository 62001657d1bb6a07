"""Which columns hold what the driver did."""

import re

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.selection import Wanted, items, select
from lapcraft.learn.logs.survey import Survey
from lapcraft.learn.logs.vocabulary import Control, NameHint, control_named
from lapcraft.model.drivers.columns import CONTROLS

Targets = dict[str, int]
"""The column of each control."""

_SAID = re.compile(rf"({'|'.join(CONTROLS)})\s*=\s*(.+)", re.IGNORECASE)


def control_in(survey: Survey, column: int) -> Control | None:
    """The control that a column holds or echoes, going by the log's notes or else by its name."""
    name, notes = survey.log.names[column], survey.log.notes
    for noted in (*notes.columns.outputs, *notes.columns.inputs) if notes else ():
        if noted.name == name:
            return Control(noted.means, NameHint.COMMAND) if noted.means in CONTROLS else None
    control = control_named(name)
    if control and control.means == "throttle" and survey.is_signed(column):
        measured = control.hint == NameHint.DOUBTFUL and survey.size[column] > 1.001
        return Control("pedal", NameHint.ECHO if measured else control.hint)
    return control


def found_targets(survey: Survey, pedals: bool) -> Targets:
    """Steering, and if `pedals` whichever of them the log has and the driver moved."""
    hints = _strongest(survey)
    if "steering" not in hints:
        raise InputError(_no_steering(survey))
    if "throttle" in hints:
        hints.pop("pedal", None)
    elif "pedal" in hints:
        hints.pop("brake", None)
    targets = {}
    for means in CONTROLS if pedals else CONTROLS[:1]:
        columns = hints.get(means, [])
        if means != "steering":
            columns = [c for c in columns if not survey.is_dead(c)]
        if len(columns) > 1:
            one, other = (survey.log.names[column] for column in columns[:2])
            raise InputError(
                f'{survey.log.title}: "{one}" and "{other}" could each be the {means}. '
                "Name what the driver asked for with --targets."
            )
        if columns:
            targets[means] = columns[0]
    return targets


def named_targets(survey: Survey, wanted: Wanted) -> Targets:
    """Each item is a column, or `throttle=COLUMN` to say what it means."""
    log = survey.log
    aliases = {means: found[0] for means, found in _strongest(survey).items() if len(found) == 1}
    meanings: dict[int, str | None] = {}
    for item in items(wanted, "--targets"):
        said = None if item in log.names else _SAID.fullmatch(item)
        for column in select(log, said[2] if said else item, "--targets", aliases):
            control = control_in(survey, column)
            meanings[column] = said[1].lower() if said else control.means if control else None
    unknown = [column for column, means in meanings.items() if means is None]
    if unknown and "steering" not in meanings.values():
        signed = [column for column in unknown if survey.is_signed(column)]
        meanings[(signed or unknown)[0]] = "steering"
    for column in unknown:
        if meanings[column] is None:
            half = "brake" if "throttle" in meanings.values() else "throttle"
            meanings[column] = "pedal" if survey.is_signed(column) else half
    targets = {str(means): column for column, means in meanings.items()}
    if len(targets) < len(meanings) or ("pedal" in targets and {"throttle", "brake"} & {*targets}):
        taken = ", ".join(f"{log.names[c]} as {means}" for c, means in list(meanings.items())[:6])
        raise InputError(
            f"--targets: took {taken}; but a driver has one steering, and either one pedal or a "
            "throttle and a brake. Name fewer, or say which is which, as in steering=4,brake=3."
        )
    return {means: targets[means] for means in CONTROLS if means in targets}


def _strongest(survey: Survey) -> dict[str, list[int]]:
    """For each control, the columns whose names suggest it most strongly."""
    every = ((column, control_in(survey, column)) for column in range(len(survey.log.names)))
    controls = [(column, control) for column, control in every if control and control.hint]
    best: dict[str, NameHint] = {}
    for _, control in controls:
        best[control.means] = max(control.hint, best.get(control.means, NameHint.ECHO))
    if best.get("pedal", NameHint.ECHO) > best.get("throttle", NameHint.COMMAND):
        del best["throttle"]
    return {
        means: [column for column, control in controls if control == (means, hint)]
        for means, hint in best.items()
    }


def _no_steering(survey: Survey) -> str:
    log = survey.log
    cause = "no column is named as the steering" if log.has_header else "has no header"
    return (
        f"{log.title}: {cause}. Its columns, counting from 1:\n{survey.table()}\n"
        "Say which is the steering and which are the sensors, by name or position, such as "
        "--targets 3 --inputs 4,7-25. For pedals too: --targets steering=3,throttle=1,brake=2."
    )
