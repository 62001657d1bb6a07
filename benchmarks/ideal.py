"""The ideal lap of the `gt` car on each real circuit, beside the reference lap."""

import csv
import time

from benchmarks.standard_job import DATA
from lapcraft.model.cars.load import build_car
from lapcraft.model.ideal import ideal_lap
from lapcraft.model.tracks.load import load_track


def main() -> None:
    car = build_car({"preset": "gt"}, None, "gt")
    with (DATA / "reference_laps.csv").open() as file:
        references = {row["track"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}
    ideal_lap(load_track("parkland"), car)  # So that no import is timed.
    errors = []
    print(f"{'':14}{'ideal':>9}{'reference':>11}{'off by':>9}{'took':>9}")
    for name, reference_s in references.items():
        track = load_track(DATA / "tum" / "tracks" / f"{name}.csv")
        began = time.process_time()
        time_s = ideal_lap(track, car).time_s
        took_s = time.process_time() - began
        errors.append(time_s / reference_s - 1)
        print(f"{name:14}{time_s:7.2f} s{reference_s:9.2f} s{errors[-1]:+9.2%}{took_s:7.2f} s")
    within = sum(abs(error) <= 0.02 for error in errors)
    print(f"Within 2% on {within} of {len(errors)}: {min(errors):+.2%} to {max(errors):+.2%}")


if __name__ == "__main__":
    main()
