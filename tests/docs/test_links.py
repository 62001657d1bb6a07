"""What the manual points to is there: pages, headings, commands and flags."""

import re
import tomllib
from urllib.parse import unquote, urlsplit

from tests.docs.command_lines import find, flags_of, split
from tests.docs.exceptions import NOT_RUN, NOT_RUN_IN_REFERENCE
from tests.docs.pages import PAGES, ROOT, anchors, blocks, code_spans, links, name_of

OTHER_PROGRAMS_FLAGS = {"--driver"}


def local_links(page):
    """(link, the file that it names, its anchor)"""
    for link in links(page):
        parts = urlsplit(unquote(link))
        if not parts.scheme:
            yield link, (page.parent / parts.path).resolve() if parts.path else page, parts.fragment


def test_every_link_and_anchor_is_there():
    broken = [
        f"{name_of(page)}: {link}"
        for page in PAGES
        for link, target, anchor in local_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    listed = {target for _, target, _ in local_links(readme)}
    assert set(PAGES) - listed == {readme}


def test_a_command_in_the_text_exists_and_has_those_flags():
    for span in (span for page in PAGES for span in code_spans(page)):
        if span.startswith("lapcraft "):
            command, rest = find(span.split()[1:])
            assert not (hasattr(command, "commands") and rest and rest[0][0].islower()), span
            assert set(re.findall(r"(?<![\w-])--[\w-]+", span)) <= flags_of(command), span


def test_a_flag_in_the_text_is_some_commands():
    commands = [find([])[0]]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
    known = {flag for command in commands for flag in flags_of(command)}
    unknown = [
        f"{name_of(page)}: {span}"
        for page in PAGES
        for span in code_spans(page)
        if (flag := re.match(r"--[\w-]+", span)) and flag[0] not in known | OTHER_PROGRAMS_FLAGS
    ]
    assert not unknown, "\n".join(unknown)


def test_no_command_hides_in_a_block_of_another_language():
    others = [(page, each) for page in PAGES for each in blocks(page) if each.language != "sh"]
    hidden = (page for page, each in others if re.search(r"^lapcraft [a-z]", each.text, re.M))
    assert [name_of(page) for page in hidden] == []


def test_every_exception_is_needed():
    shell = (each.text for page in PAGES for each in blocks(page) if each.language == "sh")
    lines = [" ".join(words) for text in shell for _, words in split(text)]
    patterns = NOT_RUN | NOT_RUN_IN_REFERENCE
    assert [each for each in patterns if not any(re.search(each, line) for line in lines)] == []


def test_the_architecture_has_the_packages_in_their_order_and_its_paths_are_there():
    page = ROOT / "docs" / "architecture.md"
    table = next(part for part in page.read_text("utf-8").split("\n\n") if part.startswith("|"))
    named = [name for row in table.splitlines() for name in row.split("|")[1].split("`")[1::2]]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert named == project["tool"]["importlinter"]["contracts"][0]["layers"][::-1]

    paths = [each for each in code_spans(page) if re.fullmatch(r"[\w.]+/([\w/]+(/|\.\w+))", each)]
    roots = (ROOT, ROOT / "src" / "lapcraft")
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []
