"""Whether 1,000 generated circuits are valid, and how they compare with the real ones."""

import time

import numpy as np

from benchmarks.standard_job import DATA
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from tests.oracle.circuits import character, faults

COUNT = 1000


def main() -> None:
    tracks, seconds = [], []
    for seed in range(COUNT):
        began = time.process_time()
        tracks.append(generate_track(seed))
        seconds.append(time.process_time() - began)
    faulty = {track.name: found for track in tracks if (found := faults(track))}
    for name, found in faulty.items():
        print(f"{name}: {', '.join(found)}")
    print(
        f"{COUNT - len(faulty):,} of {COUNT:,} valid; {1000 * np.median(seconds):.0f} ms each "
        f"at the median, {1000 * max(seconds):.0f} ms at worst"
    )
    real = _spread([load_track(path) for path in sorted((DATA / "tum/tracks").glob("*.csv"))])
    print(f"{'least, median, most':22}{'generated':>24}{'real':>24}")
    for figure, generated in _spread(tracks).items():
        print(f"{figure:22}{generated}{real[figure]}")


def _spread(tracks: list[Track]) -> dict[str, str]:
    rows = [character(track) for track in tracks]
    spreads = {name: np.percentile([row[name] for row in rows], [0, 50, 100]) for name in rows[0]}
    return {name: "".join(f"{each:8.4g}" for each in spread) for name, spread in spreads.items()}


if __name__ == "__main__":
    main()
