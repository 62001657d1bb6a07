"""An ideal lap in F1TENTH's raceline format."""

from pathlib import Path

import numpy as np

from lapcraft.io.files import write_text
from lapcraft.model.ideal import IdealLap
from lapcraft.model.tracks.geometry import directions
from lapcraft.model.tracks.track import Frame


def write_raceline(lap: IdealLap, path: Path, frame: Frame | None = None) -> None:
    """Write three comment lines, then a row per point; a circuit repeats its first point last.

    With a `frame`, the place, the heading and the sign of the curvature are those of the track's
    own file. The other columns stay in metres and seconds.
    """
    names = "x_m; y_m" if frame is None else "; ".join(frame.axes)
    units = "metres" if frame is None else "the track file's own coordinates"
    frame = frame or Frame()
    ahead = directions(lap.headings_rad) * np.sign(frame.scale)
    columns = [
        lap.distances_m,
        frame.to_file(lap.points),
        np.arctan2(ahead[:, 1], ahead[:, 0]).round(7) % (2 * np.pi),
        lap.curvature_radpm * np.sign(np.prod(frame.scale)),
        lap.speed_mps,
        lap.acceleration_mps2,
    ]
    rows = (np.column_stack(columns).round(7) + 0.0).tolist()
    lines = [
        f"# Lapcraft's ideal lap: {lap.time_s:.3f} s",
        f"# Places are in {units}",
        f"# s_m; {names}; psi_rad; kappa_radpm; vx_mps; ax_mps2",
        *(";".join(f"{value:.7f}" for value in row) for row in rows),
    ]
    write_text(path, "\n".join(lines) + "\n")
