"""Several files as one log: matching their columns, their notes, and rows with gaps."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path
from lapcraft.learn.logs.file import LogFile, read_file
from lapcraft.learn.logs.log import Log, unnamed
from lapcraft.learn.logs.notes import Notes, notes_path, read_notes
from lapcraft.learn.logs.selection import listed
from lapcraft.learn.logs.vocabulary import no_sensor

MAX_CELLS = 250_000_000
RARE_GAPS = 0.05
"""A column with gaps in more than this share of the rows is given up, and not its rows."""
_FEW_ROWS = 3


def read_log(sources: Source | Iterable[Source]) -> Log:
    """The columns are in the order of the first file that has a header."""
    paths = tuple(map(as_path, [sources] if isinstance(sources, str | os.PathLike) else sources))
    if not paths:
        raise InputError("No log was given. Name at least one file.")
    files, cells = [], 0
    for path in paths:
        files.append(read_file(path))
        if (cells := cells + files[-1].values.size) > MAX_CELLS:
            raise InputError(
                f"{path}: brings the logs past the limit of {MAX_CELLS:,} numbers. Give fewer rows."
            )
    model = next((file for file in files if any(file.names)), files[0])
    files = [_matched(file, model) for file in files]
    names = [name or unnamed(column) for column, name in enumerate(model.names)]
    if len({name.casefold() for name in names}) < len(names):
        raise InputError(f"{model.path}: two columns have the same name. Give each its own.")
    warnings = [warning for file in files for warning in file.warnings]
    for one, other in combinations(files, 2):
        if np.array_equal(one.values[:999], other.values[:999], equal_nan=True):
            warnings.append(
                f"{other.path} repeats {one.path}, so held-out rows may have been learnt. Give one."
            )
            break
    starts = np.cumsum([0, *(len(file.values) for file in files)])[:-1].tolist()
    values = np.concatenate([file.values for file in files]) if files[1:] else files[0].values
    gaps = {column: gap for file in reversed(files) for column, gap in file.gaps.items()}
    log = Log(tuple(names), values, tuple(starts), paths, warnings=tuple(warnings), gaps=gaps)
    return _without_rare_gaps(_with_notes(log, files))


def _matched(file: LogFile, model: LogFile) -> LogFile:
    """With the model's columns, in its order. Times, counters and the like may be absent."""
    if file is model:
        return file
    if not any(file.names):
        if len(file.names) != len(model.names):
            raise InputError(
                f"{file.path}: has {len(file.names)} columns and no header, but {model.path} has "
                f"{len(model.names)}. Give logs of one kind, or add a header to each."
            )
        borrowed = f"{file.path}: has no header, so it is taken to have that of {model.path}."
        return replace(file, warnings=file.warnings + [borrowed] * any(model.names))
    own, wanted = _by_name(file), _by_name(model)
    for has, lacks, names, others in ((model, file, wanted, own), (file, model, own, wanted)):
        odd = [has.names[c] or unnamed(c) for name, c in names.items() if name not in others]
        if odd := [name for name in odd if not no_sensor(name)]:
            raise InputError(
                f"{lacks.path}: lacks {listed(odd[:40])}, which {has.path} has. "
                "Give logs with the same columns, in any order."
            )
    sources = [own.get(name, -1) for name in wanted]
    if sources == list(range(len(own))):
        return file
    values, gaps = file.values.take(sources, axis=1), {}
    for column, source in enumerate(sources):
        if source < 0:
            values[:, column] = np.nan
            gaps[column] = f"{file.path}: has no {model.names[column]}."
        elif source in file.gaps:
            gaps[column] = file.gaps[source]
    return replace(file, values=values, gaps=gaps)


def _by_name(file: LogFile) -> dict[str, int]:
    return {(name or unnamed(column)).casefold(): column for column, name in enumerate(file.names)}


def _with_notes(log: Log, files: Sequence[LogFile]) -> Log:
    """The first file's, but with the rows and stretches of them all."""
    each_notes = [read_notes(path) for path in log.paths]
    noted = [(file, notes) for file, notes in zip(files, each_notes, strict=True) if notes]
    if not noted:
        return log
    first, notes = noted[0]
    for file, other in noted[1:]:
        if differing := _difference(notes, other):
            raise InputError(
                f"{file.path}: was recorded with another {differing} than {first.path}, so their "
                "columns mean different things. Learn from each on its own."
            )
    spelt = {c.name.casefold(): c.name for c in (*notes.columns.inputs, *notes.columns.outputs)}
    names = tuple(spelt.get(name.casefold(), name) for name in log.names)
    if not all(
        {c.name for c in side} & {*names} for side in (notes.columns.inputs, notes.columns.outputs)
    ):
        stale = f"{notes_path(first.path)}: describes other columns than the log's, so is ignored."
        return replace(log, warnings=(*log.warnings, stale))
    warnings = [
        f"{file.path}: has no notes, so its car is taken to be that of {first.path}."
        for file in files
        if not any(file is each for each, _ in noted)
    ]
    warnings += [
        f"{file.path}: has {len(file.values):,} rows, but {own.rows:,} were recorded."
        for file, own in noted
        if own.rows != len(file.values)
    ]
    stretches = {*log.starts}
    for start, file, own in zip(log.starts, files, each_notes, strict=True):
        if own and own.rows == len(file.values):
            stretches.update(start + row for row in own.stretches)
    joined = {"rows": len(log.values), "stretches": tuple(sorted(stretches))}
    notes = notes.model_copy(update=joined)
    return replace(log, names=names, notes=notes, warnings=(*log.warnings, *warnings))


def _difference(one: Notes, other: Notes) -> str | None:
    if one.car.model_dump(exclude={"game"}) != other.car.model_dump(exclude={"game"}):
        return "car"
    columns = [{*notes.columns.inputs, *notes.columns.outputs} for notes in (one, other)]
    return None if columns[0] == columns[1] else "set of columns or units"


def _without_rare_gaps(log: Log) -> Log:
    """Skip the rows in which a column that is otherwise whole has no number."""
    keep, gaps, rare = np.ones(len(log.values), bool), {}, []
    for column, gap in sorted(log.gaps.items()):
        whole = ~np.isnan(log.values[:, column])
        lacking = len(whole) - np.count_nonzero(whole)
        if lacking > max(_FEW_ROWS, RARE_GAPS * len(whole)) or not whole.any():
            gaps[column] = gap
        else:
            keep &= whole
            rare.append(gap)
    if not keep.any():
        cause = rare[0] if rare else f"{log.title}: found no whole row of numbers."
        raise InputError(f"{cause} No row is left to learn from.")
    if not rare:
        return log
    skipped = np.flatnonzero(~keep)
    starts = np.unique(log.starts - np.searchsorted(skipped, log.starts))
    count = "that row" if len(skipped) == 1 else f"{len(skipped):,} rows with such gaps"
    return replace(
        log,
        values=log.values[keep],
        starts=tuple(starts[starts < np.count_nonzero(keep)].tolist()),
        gaps=gaps,
        warnings=(*log.warnings, f"{' '.join(rare[:_FEW_ROWS])} Skipped {count}."),
    )
