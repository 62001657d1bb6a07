"""Lapcraft's messages, for someone who has a page and no command line."""

import re

_FLAG = re.compile(r"(?<![\w\"'/-])--([a-z][a-z-]*)")
_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])")
_ALTERNATIVE = re.compile(r", or | or (?=pass |leave out )")
_COMMAND = re.compile(r"pip install|uv sync|lapcraft [a-z]+ ")
_VALUE = re.compile(r"(--width-m(?= \d)|--axes(?= x,)|--crossing(?= flat)) ")
_CONVERSION = re.compile(r'first make a centre line with "lapcraft [^"]*"')
_PICTURE = re.compile(r' ?"lapcraft track show --png" [^.]*\.')
_CONTROLS = {
    "width-m": "Width",
    "closed": "Shape: circuit",
    "open": "Shape: open road",
    "crossing": "Crossings",
    "side-roads": "Keep side roads",
    "reverse": "Reverse",
    "scale": "Scale",
    "length-m": "Length",
    "start": "Start",
    "road": "Road",
    "pick": "Line",
    "axes": "Axes",
    "edges": "Edges",
    "off-road": "Off the road",
    "surfaces": "Surfaces",
    "difficulty": "Difficulty",
}
"""The label in the Tracks view of each flag that has a control there."""


def flags_in(message: str) -> list[str]:
    """Their names, without the dashes."""
    return _FLAG.findall(message)


def without_flags(message: str) -> str:
    """Without the sentences after the first that name a flag."""
    first, *rest = _SENTENCE_END.split(message)
    return with_controls(" ".join([first, *(each for each in rest if not _FLAG.search(each))]))


def with_controls(message: str) -> str:
    """With each flag as the label of its control, and a command as its button."""
    message = re.sub(r"\b([Pp])ass(?= [^.]*--)", lambda m: "Set" if m[1] == "P" else "set", message)
    message = _PICTURE.sub("", message)
    message = _CONVERSION.sub("choose “Edit points”", message.replace(" X,Y", ""))
    return _FLAG.sub(
        lambda flag: f"“{_CONTROLS[flag[1]]}”" if flag[1] in _CONTROLS else flag[0],
        _VALUE.sub(r"\1 to ", message),
    )


def in_page_words(message: str) -> str:
    """A track's flag becomes its control in Tracks, and a remedy that needs any other goes.

    A command that is given whole, to be typed, stays as it is.
    """
    if not _FLAG.search(message := _PICTURE.sub("", message)):
        return message

    def remedy(sentence: str) -> str:
        if _COMMAND.search(sentence) or not _FLAG.search(sentence):
            return sentence
        ways = _ALTERNATIVE.split(sentence.removesuffix("."))
        kept = [way for way in ways if not _FLAG.search(with_controls(way))]
        if first := next((way for way in kept if _CONTROLS.keys() & flags_in(way)), None):
            kept[kept.index(first)] = f"in Tracks, {first[0].lower()}{first[1:]}"
        text = with_controls(", or ".join(kept))
        return text and f"{text[0].upper()}{text[1:]}."

    def line(text: str, *, first: bool) -> str:
        sentences = _SENTENCE_END.split(text)
        fault = [_FLAG.sub(r"\1", with_controls(sentences.pop(0)))] if first else []
        return " ".join(filter(None, [*fault, *map(remedy, sentences)]))

    message = message.replace("with --track", "with “Track”")
    lines = (line(text, first=not number) for number, text in enumerate(message.split("\n")))
    return "\n".join(filter(None, lines))
