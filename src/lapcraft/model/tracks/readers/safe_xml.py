"""XML without entities, which can expand without limit or name other files."""

from pathlib import Path

from lxml import etree

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_bytes

Element = etree._Element


def read_xml(path: Path, root_tag: str, limit: int) -> Element:
    return parse_xml(read_bytes(path, limit), path, root_tag)


def parse_xml(data: bytes, path: object, root_tag: str) -> Element:
    """The root, with namespaces taken off every tag. The parser works out the encoding."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    document = data.lstrip()  # XML allows no blank line above its declaration.
    try:
        root = etree.fromstring(document, parser)
    except etree.XMLSyntaxError as error:
        line = (error.lineno or 1) + data.count(b"\n", 0, len(data) - len(document))
        reason = " ".join(error.msg.partition(", line ")[0].split())
        raise InputError(
            f"{path}, line {line}: not valid XML ({reason:.100}). Fix it there, or save the file "
            "again in the encoding that it declares."
        ) from None
    declarations = root.getroottree().docinfo.internalDTD
    declares = declarations is not None and bool(declarations.entities())
    if declares or list(root.iter(etree.Entity)):
        raise InputError(
            f"{path}: has XML entities, which are not read. Save it again without them, "
            f"as plain {root_tag.upper()}."
        )
    for element in root.iter():
        element.tag = etree.QName(element).localname
    etree.cleanup_namespaces(root)
    if str(root.tag).lower() != root_tag:
        raise InputError(
            f"{path}: holds <{root.tag!s:.40}>; expected <{root_tag}>. "
            "Check that it is the right file."
        )
    return root
