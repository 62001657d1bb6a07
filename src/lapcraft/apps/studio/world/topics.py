"""What every live room tells the page. Places are measured from the scene's origin."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from lapcraft.apps.studio.world.editable_race import ENDINGS, EditableRace
from lapcraft.apps.studio.world.frame import COLUMNS, HEADER, OTHER_RAY_COLUMNS, RAY_COLUMNS
from lapcraft.view.reports.marks import marks_of, path_of
from lapcraft.view.web.scene import obstacle_data, scene_data
from lapcraft.view.web.scenery import scenery_data

_MOST_LAP_ROWS = 24
_MOST_PATH_NODES = 4000

Point = tuple[float, float]


class Shown(BaseModel):
    """A topic or a part of one. Its keys are in camelCase on the page."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Marks(Shown):
    gates: list[tuple[Point, Point]]
    waypoints: list[tuple[float, float, float]]


class TrackScene(Shown):
    track: Any
    """The `SceneData` of `view/web/js/track.js`. Its obstacles are in the `boxes` topic instead."""
    marks: Marks


class TrackName(Shown):
    track: str | None
    """Its name in the library, unless it came with a driver and is not listed."""
    label: str


class Car(Shown):
    label: str
    hue_deg: float | None
    """None leaves the colour to the page."""
    length_m: float
    width_m: float
    path: int | None
    """Which of `Cars.paths` it follows."""


class Cars(Shown):
    edition: int
    """A frame with another edition is of other cars."""
    cars: list[Car]
    paths: list[list[Point]]
    """A loop repeats its first node."""
    solid: bool
    """Whether they meet, and leave the road when they end."""
    player: int | None
    """The car that the page steers."""
    header: Sequence[str] = HEADER
    columns: Sequence[str] = tuple(COLUMNS)
    ray_columns: Sequence[str] = RAY_COLUMNS
    other_ray_columns: Sequence[str] = OTHER_RAY_COLUMNS
    endings: Sequence[str] = ENDINGS


class BoxState(Shown):
    """An `Obstacle` of `view/web/js/obstacles.js`, with a number that it keeps."""

    id: int
    round: bool
    at: Point
    size_m: Point
    heading: float
    travel_m: Point
    trips_per_s: float
    phase: float
    level: int | None


class Clock(Shown):
    playing: bool
    rate: float | None
    """Simulated seconds to a real one; None is flat out."""
    selected: int | None


class CarLaps(Shown):
    car: int
    count: int
    best_s: float
    recent_s: list[float]
    """The latest is last."""


def scene_of(world: EditableRace, track: Any = None) -> TrackScene:
    """`track` is that of an earlier scene of the same track, which is slow to make."""
    marks = marks_of(world.batches[0].group)
    return TrackScene(
        track=track or scene_data(world.track) | scenery_data(world.track) | {"obstacles": []},
        marks=Marks(
            gates=(marks.gates - world.origin).round(3).tolist(),
            waypoints=(marks.waypoints - np.append(world.origin, 0)).round(3).tolist(),
        ),
    )


def cars_of(
    world: EditableRace, edition: int, player: int | None, *, all_paths: bool = True
) -> Cars:
    paths: list[Any] = []
    followed: dict[int, int] = {}
    for group, members, *_ in world.batches:
        if (all_paths or members[0] in world.aces) and (path := path_of(group)) is not None:
            kept = np.append(np.arange(0, len(path) - 1, 1 + len(path) // _MOST_PATH_NODES), -1)
            nodes = (path[kept] - world.origin).round(3).tolist()
            paths += [nodes] * (nodes not in paths)
            followed |= dict.fromkeys(members, paths.index(nodes))
    cars = [
        Car(
            label=world.labels[car],
            hue_deg=hue_deg if hue_deg >= 0 else None,
            length_m=length_m,
            width_m=width_m,
            path=followed.get(car),
        )
        for car, (length_m, width_m, hue_deg) in enumerate(world.bodies().round(4).tolist())
    ]
    return Cars(edition=edition, cars=cars, paths=paths, solid=world.solid, player=player)


def boxes_of(world: EditableRace) -> list[BoxState]:
    return [
        BoxState.model_validate({"id": number, **obstacle_data(box, world.origin)})
        for number, box in world.boxes.items()
    ]


def laps_of(world: EditableRace) -> list[CarLaps]:
    """Of the cars with the best laps, quickest first."""
    rows = [
        CarLaps(car=car, count=laps.count, best_s=laps.best_s, recent_s=list(laps.recent_s))
        for car, laps in enumerate(world.laps)
        if laps.best_s is not None
    ]
    return sorted(rows, key=lambda row: row.best_s)[:_MOST_LAP_ROWS]
