"""The length of each GeoJSON circuit, as loaded, beside the official one in its file."""

import json

import lapcraft as lc
from benchmarks.standard_job import DATA


def main() -> None:
    errors = []
    for path in sorted((DATA / "geojson").glob("*.geojson")):
        feature = json.loads(path.read_text(encoding="utf-8"))["features"][0]
        if feature["geometry"]["type"] == "LineString":
            length_m, official_m = lc.load_track(path).length_m, feature["properties"]["length"]
            errors.append(length_m / official_m - 1)
            print(f"{path.stem}: {length_m:,.0f} m; officially {official_m:,} m; {errors[-1]:+.2%}")
    print(f"Largest difference of {len(errors)} circuits: {max(map(abs, errors)):.2%}")


if __name__ == "__main__":
    main()
