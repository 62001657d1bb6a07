"""Generated roads drawn into every format and read back, and the time for ten times the points."""

import tempfile
from collections import Counter
from pathlib import Path

from tests.model.tracks.drawings.harness import VERDICTS, Outcome, Writer, all_writers, read_back


def _read(writer: Writer, seed: int, detail: int = 1) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        return read_back(writer, seed, Path(folder), detail)


def _tenfold(writer: Writer, seed: int) -> str:
    """Each is the faster of two readings."""
    usual, dense = (
        min((_read(writer, seed, detail) for _ in range(2)), key=lambda outcome: outcome.cpu_s)
        for detail in (1, 10)
    )
    remark = "" if dense.verdict == "right" else f" ({dense.verdict})"
    return f"{usual.cpu_s:6.2f} s {dense.cpu_s / usual.cpu_s:10.1f}×{remark}"


def main(count: str = "1000", first_seed: str = "0", only: str = "") -> None:
    """`count` roads, dealt in turn to the formats whose names hold one of `only`'s a,b,c."""
    writers = {
        name: writer
        for name, writer in all_writers().items()
        if any(part in name for part in only.split(","))
    }
    seeds = range(int(first_seed), int(first_seed) + int(count))
    total, faults = Counter[str](), []
    print(f"{'Format':24}Right Refused Warned Silently wrong Worst right     Read 10× points")
    for turn, (name, writer) in enumerate(writers.items()):
        outcomes = [_read(writer, seed) for seed in seeds[turn :: len(writers)]]
        counts = Counter(outcome.verdict for outcome in outcomes)
        total += counts
        faults += [f"{name}, {o.verdict}, {o.account}" for o in outcomes if o.verdict != "right"]
        worst = max((o.error for o in outcomes if o.verdict == "right"), key=abs, default=0)
        cells = " ".join(f"{counts[verdict]:{len(verdict)}}" for verdict in VERDICTS)
        print(f"{name:24}{cells} {worst:+11.1%} {_tenfold(writer, seeds[0] + turn)}", flush=True)
    print(", ".join(f"{total[verdict]} {verdict}" for verdict in VERDICTS), *faults, sep="\n")
