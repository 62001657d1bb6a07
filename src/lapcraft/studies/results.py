"""A study's folder: its page, and its numbers as CSV."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_new, marked_texts, together, write_text
from lapcraft.io.tables.write import write_csv
from lapcraft.studies.findings import Cell, Claim, Findings, ResultTable
from lapcraft.studies.lab import ENOUGH_SEEDS
from lapcraft.studies.samples import Sample
from lapcraft.view.web.page import render_page

PAGE_FILE = "study.html"
CLAIMS_FILE = "claims.csv"
TABLES_FILE = "tables.csv"
SEEDS_FILE = "seeds.csv"
_MARKS = {
    PAGE_FILE: '<script type="module">import "lapcraft/study-page.js"',
    CLAIMS_FILE: r"\Aclaim,published,measured,",
    TABLES_FILE: r"\Atable,row,column,value,",
    SEEDS_FILE: r"\Asubject,quantity,seed,",
}
"""What tells a study's file from a user's of the same name."""
FILES = tuple(_MARKS)


def check_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder that cannot be written to, or where something would be replaced unasked."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    for name, mark in _MARKS.items():
        check_new(folder / name, overwrite=overwrite, ours=bool(marked_texts(folder / name, mark)))


def write_results(folder: Path, findings: Findings, seeds: range) -> None:
    page = render_page(findings.title, "study-page.js", _page_data(findings, seeds))
    with together(folder / PAGE_FILE):
        write_csv(folder / CLAIMS_FILE, _claim_rows(findings.claims))
        write_csv(folder / TABLES_FILE, _table_rows(findings.tables))
        write_csv(folder / SEEDS_FILE, _seed_rows(findings, seeds))
        write_text(folder / PAGE_FILE, page)


def claim_record(claim: Claim) -> dict[str, str | bool | None]:
    """A claim as JSON and CSV give it. The first six keys are those of its natural setting."""
    natural, mark = claim.natural, claim.calibrated
    return {
        "claim": claim.claim,
        "published": claim.published,
        "measured": "; ".join(natural.measured),
        "holds": claim.verdict,
        "test": natural.test,
        "reason": None if claim.verdict else natural.reason,
        "calibrated": bool(mark),
        "natural_setting": mark.natural if mark else None,
        "calibrated_setting": mark.chosen if mark else None,
        "calibrated_measured": "; ".join(claim.measured) if mark else None,
        "calibrated_holds": bool(claim.holds) if mark else None,
        "calibrated_test": claim.test if mark else None,
    }


def seeds_text(seeds: range) -> str:
    return f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else str(seeds[0])


def caution(seeds: range) -> str | None:
    if len(seeds) >= ENOUGH_SEEDS:
        return None
    count = f"{len(seeds)} seeds are" if len(seeds) > 1 else "One seed is"
    return f"{count} too few to trust these verdicts. Use {ENOUGH_SEEDS} or more."


def _claim_rows(claims: Sequence[Claim]) -> Iterator[Iterable[object]]:
    yield claim_record(Claim("", "", (), True, test="", reason="")).keys()
    for claim in claims:
        yield claim_record(claim).values()


def _cells(table: ResultTable) -> Iterator[tuple[str, str, Cell]]:
    """Each cell, after the names of its row and column."""
    for row, texts in zip(table.rows, table.texts, strict=True):
        for column, cell in zip(table.header[1:], row[1:], strict=True):
            yield texts[0], column, cell


def _table_rows(tables: Sequence[ResultTable]) -> Iterator[Iterable[object]]:
    yield "table", "row", "column", "value", "deviation", "unit"
    for table in tables:
        for row, column, cell in _cells(table):
            if isinstance(cell, Sample):
                yield table.title, row, column, cell.centre, cell.deviation, cell.unit
            else:
                yield table.title, row, column, cell, None, None


def _seed_rows(findings: Findings, seeds: range) -> Iterator[Iterable[object]]:
    subjects = [(claim.claim, claim.natural) for claim in findings.claims]
    subjects += [(f"{c.claim} (calibrated)", c) for c in findings.claims if c.calibrated]
    named = [(name, sample.name, sample) for name, c in subjects for sample in c.samples] + [
        (table.title, f"{row}, {column}", cell)
        for table in findings.tables
        for row, column, cell in _cells(table)
        if isinstance(cell, Sample)
    ]
    yield "subject", "quantity", "seed", "value", "unit"
    for subject, quantity, sample in named:
        for seed, value in zip(_seed_labels(sample, seeds), sample.values.tolist(), strict=True):
            yield subject, quantity, seed, value, sample.unit


def _seed_labels(sample: Sample, seeds: range) -> Sequence[int | None]:
    """A sample over something else, such as one driver's trials, has no seeds to name."""
    return seeds if len(sample.values) == len(seeds) else [None] * len(sample.values)


def _page_data(findings: Findings, seeds: range) -> dict[str, object]:
    """The `StudyData` of `view/web/js/study-page.js`."""
    return {
        "title": findings.title,
        "source": findings.source,
        "facts": [("Claims that hold", findings.tally), ("Seeds", seeds_text(seeds))],
        "caution": caution(seeds),
        "claims": list(map(_claim_data, findings.claims)),
        "tables": list(map(_table_data, findings.tables)),
        "figures": [figure.data() for figure in findings.figures],
    }


def _claim_data(claim: Claim) -> dict[str, object]:
    mark = claim.calibrated
    return {
        "claim": claim.claim,
        "published": claim.published,
        "natural": _result_data(claim.natural, mark.natural if mark else None),
        "calibrated": _result_data(claim, mark.chosen) if mark else None,
        "reason": None if claim.verdict else claim.natural.reason,
    }


def _result_data(claim: Claim, setting: str | None) -> dict[str, object]:
    return {
        "setting": setting,
        "measured": claim.measured,
        "holds": bool(claim.holds),
        "test": claim.test,
        "axes": [list(map(_sample_data, axis)) for axis in claim.axes],
    }


def _sample_data(sample: Sample) -> dict[str, object]:
    return {
        "name": sample.name,
        "unit": sample.unit,
        "values": list(map(_finite, sample.values)),
        "centre": _finite(sample.centre),
    }


def _table_data(table: ResultTable) -> dict[str, object]:
    return {
        "title": table.title,
        "note": table.note,
        "header": list(table.header),
        "rows": table.texts,
        "heat": [list(map(_finite, row[1:])) for row in table.rows] if table.heat else None,
    }


def _finite(cell: Cell) -> float | None:
    value = cell.centre if isinstance(cell, Sample) else cell
    return None if isinstance(value, str) or not math.isfinite(value) else float(value)
