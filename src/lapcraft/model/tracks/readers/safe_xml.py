"""XML without entities, which can expand without limit or name other files."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text

_DECLARATION = re.compile(r"\A\s*<\?xml\b[^>]*>")


def read_xml(path: Path, root_tag: str, limit: int) -> Element:
    """The root, with namespaces taken off every tag."""
    # The text is decoded already, whatever encoding it declares.
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), read_text(path, limit))
    try:
        root: Element = fromstring(text)
    except DefusedXmlException:
        raise InputError(
            f"{path}: declares XML entities, which are not read. Save it again without them, "
            f"as plain {root_tag.upper()}."
        ) from None
    except ParseError as error:
        reason = str(error).partition(":")[0]
        raise InputError(
            f"{path}, line {error.position[0]}: not valid XML ({reason}). "
            "Fix it there, or save the file again."
        ) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag.lower() != root_tag:
        raise InputError(
            f"{path}: holds <{root.tag[:40]}>; expected <{root_tag}>. "
            "Check that it is the right file."
        )
    return root
