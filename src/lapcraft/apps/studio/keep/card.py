"""What the page shows of a run, driver, track, recipe or log."""

from pydantic import BaseModel

Point = tuple[float, float]


class Thumbnail(BaseModel):
    """Lines in a box from (0, 0) at the top left to (160, 100)."""

    walls: list[list[Point]] = []
    curve: list[Point] = []
    """The best score by generation, or a log's steering by row."""
    body: list[Point] = []
    rays: list[list[Point]] = []


class Card(BaseModel):
    caption: str = ""
    picture: Thumbnail = Thumbnail()
    facts: dict[str, str] = {}
    downloads: dict[str, str] = {}
    """A URL for each label."""
    exports: dict[str, str] = {}
    """The same, for its driver in the forms that leave Lapcraft. One may be refused."""
    report: str | None = None
    """A URL."""
    commands: dict[str, str] = {}
    """For a terminal in the working folder, by what they do."""
    drives: bool = False
    """It has a driver with a car."""
    problem: str | None = None
