"""Lapcraft's messages, for someone who has a page and no command line."""

import re

_FLAG = re.compile(r"(?<![\w\"'/-])--([a-z][a-z-]*)")
_SENTENCE_END = re.compile(r"(?<=\.) +(?=[A-Z])")
_ALTERNATIVE = re.compile(r", or | or (?=pass |leave out )")
_COMMAND = re.compile(r"pip install|uv sync|lapcraft [a-z]+ ")


def in_page_words(message: str) -> str:
    """A track's flag becomes its control in Tracks, and a remedy that needs any other goes.

    A command that is given whole, to be typed, stays as it is.
    """
    if not _FLAG.search(message):
        return message
    from lapcraft.apps.studio.tracks.wording import options_named, with_controls

    def remedy(sentence: str) -> str:
        if _COMMAND.search(sentence) or not _FLAG.search(sentence):
            return sentence
        ways = _ALTERNATIVE.split(sentence.removesuffix("."))
        kept = [way for way in ways if not _FLAG.search(with_controls(way))]
        if first := next((way for way in kept if options_named(way)), None):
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
