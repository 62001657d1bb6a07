"""One ring, saved in many ways: each gives the same numbers, or an error that names the cause."""

import contextlib

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from tests.model.tracks.shapes import circle

POINTS = (circle(900, 40) + np.array([600.125, 0])).round(3)
ROWS = [(x, y, 4.25 + i % 3, 6.5) for i, (x, y) in enumerate(POINTS.tolist())]
HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"


def text(header=HEADER, row="{0},{1},{2},{3}", cell=str):
    lines = [row.format(*map(cell, values), i=i) for i, values in enumerate(ROWS)]
    return "\n".join([header, *lines, ""] if header else [*lines, ""])


def european(value):
    return f"{value:,.3f}".translate(str.maketrans(",.", ".,"))


def with_line(number, line, source=None):
    lines = (source or text()).split("\n")
    lines[number - 1] = line
    return "\n".join(lines)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "ring.CSV"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_track(path, **options)

    return load


SAME = {
    "plain": text(),
    "commented header": text("# a note, x and y\n# " + HEADER),
    "semicolons": text().replace(",", ";"),
    "tabs": text().replace(",", "\t"),
    "pipes": text().replace(",", " | "),
    "aligned": text("x (m)  y (m)  right  left", "{0:>12} {1:>12} {2:>6} {3:>6}"),
    "decimal commas": text().replace(",", ";").replace(".", ","),
    "decimal commas and spaces": text().replace(",", " ").replace(".", ","),
    "quoted decimal commas": text(row='"{0}","{1}","{2}","{3}"').replace(".", ","),
    "european thousands": text("x;y;right;left", "{0};{1};{2};{3}", european),
    "english thousands": text(row='"{0}","{1}",{2},{3}', cell=lambda v: f"{v:,.3f}"),
    "spaced thousands": text(
        "x;y;right;left", "{0};{1};{2};{3}", lambda v: f"{v:_}".replace("_", " ")
    ),
    "old separator in the header": text("# " + HEADER, "{0};{1};{2};{3}"),
    "upper case": text().upper(),
    "titles": 'sep=,\n"My track, 2024"\nExported,12,2024\n,,,\n' + text(),
    "footer": text() + "\nEnd of report,,,\n",
    "windows": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": text().replace(",", "\t").encode("utf-16"),
    "blank rows": text().replace("\n", "\n\n,,,\n"),
    "trailing separators": text().replace("\n", ",,\n"),
    "reordered": text("Left Width,Y,Note,Right Width,X", '{3},{1},"a, b",{2},{0}'),
    "index": text("," + HEADER, "{i},{0},{1},{2},{3}"),
    "no header": text(None),
    "no header but a title": "My track\n" + text(None),
    "no header but an index": text(None, "{i},{0},{1},{2},{3}"),
    "no header and a margin": text(None, ",{0},{1},{2},{3}"),
    "units row": text("x,y,right,left\n[cm],[cm],[cm],[cm]", cell=lambda v: v * 100),
    "millimetres": text("posX [mm],posY [mm],right_mm,Left in mm", cell=lambda v: round(v * 1000)),
    "feet": text("x_ft,y_ft,right_ft,left_ft", cell=lambda v: v / 0.3048),
    "units in cells": text(cell=lambda v: f"{v} m"),
    "scientific": text(cell=lambda v: f"{v:.9E}"),
    "typographic minus": text().replace("-", "\u2212"),
    "bracketed negatives": text(cell=lambda v: f"({-v})" if v < 0 else v),
    "whole lines quoted": text(f'"{HEADER}"', '"{0},{1},{2},{3}"'),
    "trailing comments": text(row="{0},{1},{2},{3}  # point {i}"),
    "a row of sources": text(f"{HEADER}\nm,m,-,-\n1: gps,1: gps,,"),
    "a summary above": "date,session\n2024-01-01,practice\nlaps\n60,61,62,63\n\n" + text(),
    "a title with numbers": "Exported,12,2024,7\n" + text(),
    "a long preamble": "# a line of a licence\n" * 150 + text("# " + HEADER),
    "old separator in a plain header": text(HEADER, "{0};{1};{2};{3}"),
    "no header but a remark on x and y": "# x and y in metres\n"
    + text(None, "{i},{0},{1},{2},{3}"),
    "no header but a count": "40\n" + text(None),
    "no header but a title with spaces": "My best track\n" + text(None, "{0} {1} {2} {3}"),
    "repeated header": text().replace(f"\n{ROWS[9][0]},", f"\n{HEADER}\n{ROWS[9][0]},"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_way_it_was_saved_does_not_matter(load, name):
    track = load(SAME[name])
    route = track.route
    np.testing.assert_allclose(
        np.column_stack([route.points, route.right_m, route.left_m]), ROWS, atol=1e-6
    )
    assert route.closed
    assert bool(track.guesses) == name.startswith("no header")


REFUSED = {
    "empty": ("", "is empty"),
    "only a header": (HEADER, "no rows of numbers"),
    "prose": ("Dear reader,\nthis is no track.", "no rows of numbers"),
    "binary": (b"\x89PNG\0\0", "not a text file"),
    "two points": ("x,y\n0,0\n5,5", "only 2 different points"),
    "nan": (with_line(5, "nan,1,5,5"), 'line 5: x is "nan"'),
    "overflow": (with_line(5, "1e999,1,5,5"), "line 5: x is"),
    "text": (with_line(7, "1,2,n/a,5"), r'line 7: the right width is "n/a".*\n.*--width-m 12'),
    "error value": (with_line(7, "#N/A,#N/A,5,5"), 'line 7: x is "#N/A"'),
    "bad first row": (with_line(1, "oops,2,5,5", text(None)), "line 1: .*oops"),
    "bad last row": (text() + "n/a,n/a,n/a,n/a", "line 42"),
    "empty cell": (with_line(3, "1,,5,5"), "line 3: y is empty"),
    "zero width": (with_line(4, "1,2,0,0"), 'line 4: the left width is "0"'),
    "negative width": (with_line(4, "1,2,-5,5"), 'line 4: the right width is "-5"'),
    "short row": (with_line(4, "1,5,5"), "line 4: has 3 cells"),
    "long row": (with_line(4, "1,2,3,5,5"), "line 4: has 5 cells"),
    "header too short": (text("x,y,width"), "has 3 names, but line 2 has 4 cells"),
    "columns with empty names": (text("x,y,,"), "has 2 names, but line 2 has 4 cells"),
    "header too long": (text("s,x,y,right,left"), "the header has 5 names"),
    "commas twice over": (text().replace(".", ","), "semicolons"),
    "commas twice over, no header": (text(None, "{0},{1}").replace(".", ","), "semicolons"),
    "thousands or decimals": ("x;y\n0;0\n950;0\n1.200;500\n0;500", "line 4: .* 1.2 or 1200"),
    "open quote": (with_line(4, '"1,2,5,5'), "line 4: .*quotes"),
    "many unnamed columns": (text(None, "{0},{1}" + ",{2}" * 20), "no header"),
    "unnamed, and y is up": (text(None, "{0},{2},{1}"), "height"),
    "unknown names": (text("a,b,c,d"), "no x column among: a, b, c, d"),
    "degrees": (text("lat,lon", "{0},{1}"), "latitude and longitude"),
    "pixels": (text("x (px),y (px)", "{0},{1}"), '"px"'),
    "some units": (text("x_mm,y_mm,right,left"), "has no unit"),
    "x twice": (text("x,y,X,width"), "same thing"),
    "one side": (text("x,y,right", "{0},{1},{2}"), "no left width"),
    "y is up": (text("x,y,z", "{0},{2},{1}"), "height"),
    "cones": ("tag,x,y\nblue,0,0\nyellow,0,3\nblue,5,0", "cones"),
    "two decimal marks": (with_line(4, "1;2;5,5;5", text().replace(",", ";")), "line 4: .*mark"),
    "thousands or decimals in quotes": ('x,y\n"1,250",0\n"2,500",7\n"1,125",9', "1.25 or 1250"),
    "true": (with_line(4, "true,2,5,5"), 'line 4: x is "true"'),
    "a remark among the rows": (with_line(9, "Sector 2 follows"), "line 9: has 1 cell"),
    "a spreadsheet": (b"PK\x03\x04\0\0", "Save it as CSV"),
    "header sorted down": (text(None) + text(), "before the header"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_for_sure_is_refused(load, name):
    content, words = REFUSED[name]
    with pytest.raises(InputError, match=words) as error:
        load(content)
    assert "ring.CSV" in str(error.value)


def test_one_width_is_the_whole_road_and_a_half_width_one_side(load):
    assert load(text("x,y,Track width (m)", "{0},{1},{3}")).width_max_m == 6.5
    assert load(text("x,y,half_width", "{0},{1},{3}")).width_max_m == 13


def test_the_width_option_replaces_bad_widths_as_the_error_promises(load):
    assert load(with_line(2, "{},{},n/a,0".format(*ROWS[0])), width_m=12).width_min_m == 12


def test_columns_that_may_be_widths_are_not_dropped_silently(load):
    assert '"inner"' in load(text("x,y,inner,outer")).warnings[0]


def test_a_raceline_is_read_with_or_without_its_header(load, data):
    path = data / "f1tenth/Monza/Monza_raceline.csv"
    expected = np.loadtxt(path, delimiter=";")[:-1, 1:3]
    np.testing.assert_array_equal(load_track(path).route.points, expected)
    bare = "\n".join(line for line in path.read_text().splitlines() if not line.startswith("#"))
    np.testing.assert_array_equal(load(bare).route.points, expected)


def test_damaged_files_never_crash(load):
    random = np.random.default_rng(0)
    for content in [each for each in SAME.values() if isinstance(each, str)] * 4:
        characters = list(content[:400])
        for at in random.integers(len(characters), size=3):
            characters[at] = random.choice(list(',;"\n#.- \te9(='))
        with contextlib.suppress(InputError):
            load("".join(characters))
