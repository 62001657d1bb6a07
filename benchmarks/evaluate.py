"""Every built-in driver on the 15 TUM circuits."""

import time
from statistics import fmean, median

import lapcraft as lc
from benchmarks.generalist import NOT_BLIND
from benchmarks.laps import reference_laps
from benchmarks.standard_job import circuit
from lapcraft.model.drivers.builtin import FILES

SEEDS = 10


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def _overall(rows: list) -> list[str]:
    overs = [row.over_ideal for row in rows if row.over_ideal is not None]
    spreads = [row.spread_s for row in rows if row.spread_s is not None]
    return [
        f"`{rows[0].driver}`",
        f"`{rows[0].car}`",
        f"{fmean(row.completion for row in rows):.0%}",
        f"{fmean(row.clean for row in rows):.0%}",
        f"{median(overs):.1%}" if overs else "-",
        f"{fmean(row.contacts for row in rows):.2f}",
        f"{max(spreads):.3f}" if spreads else "-",
    ]


def _cell(row) -> str:
    over = "-" if row.over_ideal is None else f"{row.over_ideal:.1%}"
    return over + f" ({round(row.completion * row.runs)})" * (row.completion < 1)


def main() -> None:
    began_s, names = time.process_time(), sorted(reference_laps())
    rows = lc.evaluate(list(FILES), track=[circuit(name) for name in names], seeds=SEEDS)
    _print_table(
        ["Driver", "Car", "Finished", "Clean", "Over the ideal", "Contacts", "Spread (s)"],
        [_overall([row for row in rows if row.driver == driver]) for driver in FILES],
    )
    _print_table(
        ["Circuit", *(f"`{driver}`" for driver in FILES)],
        [[name, *map(_cell, rows[at :: len(names)])] for at, name in enumerate(names)],
    )
    print(NOT_BLIND)
    print(f"{len(rows) * SEEDS:,} runs in {time.process_time() - began_s:.0f} s of CPU time")
