"""The track of the `neurocars` recipe."""

from lapcraft.model.tracks.builtin.rounded import RoundedRoad

# fmt: off
OVAL = RoundedRoad(
    "A wide oval with an S-bend halfway, so that always turning left fails",
    ((0, 0, 0, 24), (158, 0, 83, 24), (158, 168, 83, 24), (15, 168, 60, 24),
     (-35, 106, 60, 24), (-180, 106, 52, 24), (-180, 0, 52, 24)),
)
# fmt: on
