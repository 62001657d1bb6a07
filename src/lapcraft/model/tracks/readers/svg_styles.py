"""What an SVG file shows, by the rules of CSS and of SVG's painting model.

svgelements passes properties down the tree, but knows few selectors and draws what is hidden.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import cssselect2
import svgelements as svg
import tinycss2
from lxml.etree import SubElement

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.readers.safe_xml import Element

MAX_MATCHING_STEPS = 5_000_000

_KEYWORDS = ("display", "visibility", "opacity", "fill-opacity", "stroke-opacity", "stroke-width")
_PROPERTIES = (*_KEYWORDS, "fill", "stroke", "color", "transform")


class _Rule(NamedTuple):
    selector: Any
    declarations: list[tuple[bool, str, str]]
    ancestors: int
    """How many the selector names."""
    roams: bool
    """Whether it searches siblings or descendants too."""


def apply_styles(root: Element, path: object) -> None:
    """Turn style sheets and `style` into plain attributes, and hide what is never drawn."""
    rules: list[_Rule] = []
    for sheet in root.iter("style"):
        rules += _rules(sheet.text or "")
        sheet.text = None
    wrappers = list(cssselect2.ElementWrapper.from_xml_root(root).iter_subtree())
    if _matching_steps(rules, wrappers) > MAX_MATCHING_STEPS:
        raise InputError(
            f"{path}: its {len(rules):,} style rules need over the limit of "
            f"{MAX_MATCHING_STEPS:,} steps to apply. Save a copy with only the track in it."
        )
    matcher = cssselect2.Matcher()
    for rule in rules:
        matcher.add_selector(rule.selector, rule.declarations)
    matched = [[each for *_, rule in matcher.match(it) for each in rule] for it in wrappers]
    for wrapper, declarations in zip(wrappers, matched, strict=True):
        element = wrapper.etree_element
        declarations += _declarations(element.attrib.pop("style", ""))
        for _, name, value in sorted(declarations, key=lambda each: each[0]):
            element.set(name, value)
        for name in _PROPERTIES:
            value = element.attrib.pop(name, "").strip()
            if value.lower() not in ("", "inherit", "unset"):
                is_word = name in _KEYWORDS or value.lower() == "none"
                element.set(name, value.lower() if is_word else value)
        if _is_zero(element.get("opacity")):
            element.set("display", "none")
    _place_symbols(root)


def paints(values: Mapping[str, Any], kind: str) -> bool:
    """Whether the "fill" or "stroke" of a shape with these inherited properties can be seen."""
    paint = values[kind].lower()
    alpha = re.fullmatch(r"(?:rgb|hsl)a?\((?:(?:[^,]*,){3}|.*/)(.*)\)", paint)
    return not (
        values.get("visibility") in ("hidden", "collapse")
        or re.fullmatch(r"none|transparent|#\w{3}0|#\w{6}00", paint)
        or (alpha and _is_zero(alpha[1]))
        or _is_zero(values.get(f"{kind}-opacity"))
        or _is_zero(values.get(f"{kind}-width"))
    )


def linked(element: Element, by_id: Mapping[str | None, Element]) -> Element | None:
    """What a <use> draws."""
    links = (link[1:] for key, link in element.items() if key.endswith("href"))
    return next((by_id[link] for link in links if link in by_id), None)


def _rules(sheet: str) -> Iterator[_Rule]:
    """Those under @media depend on the viewer, and are left out."""
    for rule in tinycss2.parse_stylesheet(sheet):
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            text = tinycss2.serialize(rule.prelude)
            ancestors = max(len(each.split()) for each in text.split(",")) - 1
            roams = re.search(r"~(?!=)|:has|:nth", text, re.IGNORECASE) is not None
            with suppress(cssselect2.SelectorError):  # As a browser skips it.
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    if selector.pseudo_element is None:
                        yield _Rule(selector, declarations, ancestors, roams)


def _matching_steps(rules: list[_Rule], wrappers: list[Any]) -> int:
    """At worst. A rule is tried on each element that has its id, class or tag."""
    tried = Counter[str | None]()
    for selector, *_, roams in rules:
        key = selector.id or selector.class_name or selector.local_name
        tried[key] += len(wrappers) if roams else 1
    ancestors = max((rule.ancestors for rule in rules), default=0)
    return sum(
        sum(tried[key] for key in {None, each.id, each.local_name, *each.classes})
        * math.comb(len(each.ancestors), min(ancestors, len(each.ancestors) // 2))
        for each in wrappers
    )


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    """Whether each is important, its property and its value."""
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value))
        for each in tinycss2.parse_blocks_contents(block)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    ]


def _is_zero(number: str | None) -> bool:
    return re.fullmatch(r"\s*[-+]?(0+\.?0*|\.0+)(%|[a-z]{2})?\s*", number or "") is not None


def _place_symbols(root: Element) -> None:
    """A symbol is drawn only by a <use>, which fits its viewBox to a size."""
    by_id = {element.get("id"): element for element in root.iter()}
    for use in root.iter("use"):
        symbol = linked(use, by_id)
        if symbol is None or symbol.tag != "symbol" or not symbol.get("viewBox"):
            continue
        box = svg.Viewbox(symbol.get("viewBox"))
        x, y = (svg.Length(use.attrib.pop(key, "0")).value(ppi=96) for key in "xy")
        width, height = (
            svg.Length(use.get(key) or symbol.get(key) or "100%").value(
                ppi=96, relative_length=svg.Length(root.get(key, "100%")).value(96, 1000)
            )
            for key in ("width", "height")
        )
        aspect = symbol.get("preserveAspectRatio")
        fit = box.viewbox_transform(
            x, y, width, height, box.x, box.y, box.width, box.height, aspect
        )
        use.set("transform", f"{use.get('transform', '')} {fit}")
    symbols = list(root.iter("symbol"))
    for symbol in symbols:
        symbol.tag = "g"
    SubElement(root, "defs").extend(symbols)
