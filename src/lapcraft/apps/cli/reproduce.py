"""`lapcraft reproduce`."""

import shutil
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from lapcraft.apps.cli.flags import ClusterFlag
from lapcraft.apps.cli.output import JsonFlag, emit, note, table
from lapcraft.apps.cli.progress import progress_bar
from lapcraft.studies.catalogue import STUDIES

if TYPE_CHECKING:
    from lapcraft.studies.findings import Claim, Findings

FOLDER = Path("studies")
"""Where the results go when there is no --out."""
_WIDEST = 110
"""The most characters in a printed line."""


def reproduce(
    study: Annotated[str, Argument(metavar="STUDY", help=f"One of: {', '.join(STUDIES)}.")],
    seeds: Annotated[int, Option(metavar="N", help="Repeat each experiment this many times.")] = 10,
    first_seed: Annotated[int, Option(metavar="N", help="The seeds count up from this.")] = 1,
    threads: Annotated[
        int | None,
        Option(metavar="N", help="The worker processes. The default is one for each core."),
    ] = None,
    out: Annotated[
        str | None,
        Option(
            metavar="DIR",
            help="The folder for the results. The default is a new one under studies/.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the results in that folder.")
    ] = False,
    cluster: ClusterFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a published system's experiments, and judge its claims."""
    from lapcraft.io.files import as_path, check_writable, together
    from lapcraft.learn.backends.cluster.connect import connect
    from lapcraft.learn.runs.folder import RunFolder
    from lapcraft.studies import catalogue, results
    from lapcraft.studies.lab import Lab

    name = catalogue.study_name(study)
    lab = Lab(seeds, first_seed=first_seed, workers=threads)
    chosen = None if out is None else as_path(out)
    if chosen:
        results.check_free(chosen, overwrite=overwrite)
    else:
        check_writable(FOLDER / results.PAGE_FILE)
    if caution := results.caution(lab.seeds):
        note(caution)

    began = time.perf_counter()
    with connect(cluster, threads) as lab.cluster, progress_bar(line_every_s=10) as lab.progress:
        findings = catalogue.reproduce(name, lab)
    seconds = time.perf_counter() - began
    with together():
        folder = chosen or RunFolder.claim(FOLDER, name).path
        results.check_free(folder, overwrite=overwrite)  # Minutes have passed.
        results.write_results(folder, findings, lab.seeds)

    page = folder / results.PAGE_FILE
    which = f"seed{'s' * (seeds > 1)} {results.seeds_text(lab.seeds)}"
    lines = [
        *_paragraphs(findings),
        f"Claims that hold: {findings.tally}, with {which}, in {seconds:.0f} s.",
        *([caution] if caution else []),
        f"Report: {page}",
        f"CSV: {', '.join(str(folder / each) for each in results.FILES[1:])}",
    ]
    payload = {
        "study": name,
        "claims": list(map(results.claim_record, findings.claims)),
        "seeds": list(lab.seeds),
        "enough_seeds": not caution,
        "seconds": seconds,
        "report_path": str(page),
        "files": [str(folder / each) for each in results.FILES],
    }
    emit(payload, "\n".join(lines), as_json)


def _paragraphs(findings: "Findings") -> list[str]:
    """The tables come first, so that the verdicts are what stays on the screen."""
    width = max(40, min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST))
    parts = [[findings.title, *textwrap.wrap(findings.source, width)]]
    for each in findings.tables:
        parts.append([each.title, table(each.header, each.texts), *textwrap.wrap(each.note, width)])
    parts += [_claim_lines(claim, width) for claim in findings.claims]
    return [line for part in parts for line in (*part, "")]


def _claim_lines(claim: "Claim", width: int) -> list[str]:
    natural, mark = claim.natural, claim.calibrated
    rows = [
        ("HOLDS" if claim.verdict else "FAILS", [claim.claim + " [calibrated]" * bool(mark)]),
        ("  published", [claim.published]),
        ("  setting", [mark.natural] if mark else []),
        ("  measured", natural.measured),
        ("  holds if", [natural.test]),
        ("  likely why", [] if claim.verdict else [natural.reason]),
    ]
    if mark:
        rows += [
            ("  calibrated", [f"{'holds' if claim.holds else 'fails'} with {mark.chosen}"]),
            ("    measured", claim.measured),
            ("    holds if", [] if claim.test == natural.test else [claim.test]),
        ]
    indent = " " * 14
    return [
        textwrap.fill(
            text, width, initial_indent=indent if index else f"{label:14}", subsequent_indent=indent
        )
        for label, texts in rows
        for index, text in enumerate(texts)
    ]
