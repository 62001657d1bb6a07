"""Commands in which one flag may name several tracks, as it does after a shell's `*.csv`."""

from pathlib import PurePath
from typing import Any

from typer.core import TyperCommand

_FLAGS = ("--track", "--held-out")


class TracksOfOneFormat(TyperCommand):
    """`--track a.csv b.csv` names two tracks. A word with another ending is left as an argument."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            listing = len(words) > 1 and words[-2] in _FLAGS and not word.startswith("-")
            if listing and self.is_track(word, words):
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)

    def is_track(self, word: str, before: list[str]) -> bool:
        return PurePath(word).suffix == PurePath(before[-1]).suffix != ""


class ManyTracks(TracksOfOneFormat):
    """After the drivers, every word that follows `--track` is a track."""

    def is_track(self, word: str, before: list[str]) -> bool:
        return not before[0].startswith("-")
