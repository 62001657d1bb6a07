"""Commands that are printed for a user to paste, quoted for the shell that started Lapcraft."""

import os
import re
import shlex
import sys
from typing import Literal

_BARE = re.compile(r"(--|(?!-))[\w./\\:=+-]+|-\w+")
"""Means itself in both of Windows's shells. PowerShell splits `-a.b` at its dot."""
_POWERSHELL_EXPANDS = re.compile("[$`\u201c-\u201e]")
_POWERSHELL_QUOTES = re.compile("['\u2018-\u201b]")


def command_line(*words: object) -> str:
    """A program and its arguments, as one line that gives it exactly those."""
    texts, shell = [str(word) for word in words], _shell()
    if shell == "posix":
        return shlex.join(texts)
    if shell == "cmd":
        return " ".join(map(_for_cmd, texts))
    program = texts[0] if _BARE.fullmatch(texts[0]) else f"& {_for_powershell(texts[0])}"
    if any('"' in text or not text or text.endswith("\\") for text in texts[1:]):
        # Its versions pass these on differently, unless they are told to stop parsing.
        return " ".join([program, "--%", *map(_for_program, texts[1:])])
    return " ".join([program, *map(_for_powershell, texts[1:])])


def one_after_another(*lines: str) -> str:
    """Windows PowerShell has no `&&`."""
    return ("; " if _shell() == "powershell" else " && ").join(lines)


def _shell() -> Literal["posix", "cmd", "powershell"]:
    """Git Bash sets MSYSTEM, and cmd sets PROMPT. Most lines suit cmd and PowerShell alike."""
    if sys.platform != "win32" or "MSYSTEM" in os.environ:
        return "posix"
    return "cmd" if "PROMPT" in os.environ else "powershell"


def _for_program(text: str) -> str:
    """As Microsoft's C library splits a command line: a backslash escapes only before a quote."""
    if _BARE.fullmatch(text):
        return text
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def _for_cmd(text: str) -> str:
    """It expands %NAME% even between quotes, so a percent sign goes outside them, escaped."""
    if "%" not in text:
        return _for_program(text)
    return "^%".join(part and _for_program(part) for part in text.split("%"))


def _for_powershell(text: str) -> str:
    if _POWERSHELL_EXPANDS.search(text):
        return "'" + _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", text) + "'"
    return text if _BARE.fullmatch(text) else f'"{text}"'
