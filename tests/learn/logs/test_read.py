"""A log gives the numbers that were written, or a message with the file, the line and the cause."""

import gzip
import io
import random
import re
import zipfile

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.io.tables import matrix
from lapcraft.learn.logs.read import read_log
from tests.learn.logs.samples import (
    TORCS,
    drive,
    saved,
    text_of,
    torcs_text,
    torcs_values,
    unity_text,
)

NAMES = ["ray_left", "ray_ahead", "ray_right", "speed", "steering"]
DRIVE = drive(rows=80, rays=3)
VALUES = np.column_stack([DRIVE["rays"], DRIVE["speed"], DRIVE["steering"]])
CLEAN = text_of(NAMES, VALUES)
HEADER, *ROWS = LINES = CLEAN.splitlines()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def joined(*lines):
    return "\n".join(lines) + "\n"


def with_cell(line, column, cell, source=CLEAN, separator=","):
    rows = [each.split(separator) for each in source.splitlines()]
    rows[line - 1][column] = cell
    return joined(*map(separator.join, rows))


def assert_holds(log, names=NAMES, values=VALUES):
    found = log.values[:, [log.names.index(name) for name in names]]
    np.testing.assert_array_equal(found, values.astype(np.float32))


def grouped(cell):
    return f"{cell:,.4f}"


SAVED_AS = {
    "clean": CLEAN,
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a windows title": f"Fahrt über den Ring, 20 °C\n\n{CLEAN}".encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "markdown": joined(*(f"|{line.replace(',', '|')}|" for line in [HEADER, "-" * 9, *ROWS])),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": text_of(NAMES, VALUES, spell=lambda c: f'"{c}"'.replace(".", ",")),
    "one column left as text": joined(*(line.replace(",", ".", 1) for line in EUROPEAN.split())),
    "thousands": text_of(NAMES, VALUES, spell=lambda cell: f'"{grouped(cell)}"'),
    "german thousands": text_of(NAMES, VALUES, ";", grouped).translate(str.maketrans(",.", ".,")),
    "french thousands": text_of(NAMES, VALUES, ";", grouped).replace(",", "\u202f"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "each line in one cell": joined(*(f'"{line}"' for line in LINES)),
    "kept as text": text_of(NAMES, VALUES, spell=lambda cell: f'="{cell}"'),
    "true minus": CLEAN.replace("-", "\u2212"),
    "sep line": f"sep=;\n{EUROPEAN}",
    "titles": f'"My" drive\nRate,50\n,,,,\n{CLEAN}',
    "commented header": f"# by a script\n# {CLEAN}# the end\n",
    "a remark that names controls": f"# steering and throttle log\n{CLEAN}",
    "a title with numbers": f"Exported,12,2024,7\n{CLEAN}",
    "units and sources": joined(HEADER, "-,-,-,-,-", "lidar,lidar,lidar,gps,wheel", *ROWS),
    "a row commented out": joined(*LINES[:9], "#9,9,9,9,9", *LINES[9:]),
    "units": joined(HEADER, "m,m,m,km/h,-", *ROWS),
    "units in cells": joined(HEADER, *(row.replace(",", " m,", 3) for row in ROWS)),
    "blank lines": joined(*LINES[:9], "", ",,,,", " ", *LINES[9:], "", ""),
    "joined files": joined(*LINES[:40], "\ufeff" + HEADER.upper(), *LINES[40:]),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a margin": joined(*(f",{line}" for line in LINES)),
    "an index": joined(f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))),
    "dates": joined(f"when,{HEADER}", *(f"25.12.2026 10:00:00,{row}" for row in ROWS)),
    "switches": joined(f"on,{HEADER}", *(f"{n % 2 == 0},{row}" for n, row in enumerate(ROWS))),
    "sparse remarks": joined(f"{HEADER},note", f'{ROWS[0]},"a, b"', *(f"{r}," for r in ROWS[1:])),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_numbers(tmp_path, form):
    log = read_log(saved(tmp_path, SAVED_AS[form]))
    assert_holds(log)
    assert not log.warnings


def workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return content.getvalue()


MANGLED = text_of(NAMES, VALUES, ";", lambda c: f"{round(c * 1e6):,}" if c >= 1 else str(c))
REFUSED = [
    (workbook(), "spreadsheet .* Save it as CSV"),
    (gzip.compress(CLEAN.encode()), "compressed"),
    ('{"steering": 1, "speed": 2}\n' * 9, "JSON"),
    (b"\0\1\2" * 9, "not a text file"),
    ("\n\n", "empty"),
    (HEADER, "no rows of numbers"),
    (with_cell(30, 1, "1,5"), "line 30: has 6 cells, but most rows have 5"),
    (joined(*LINES[:20], "1.5,2.5", *LINES[20:]), "line 21: has 2 cells"),
    (joined(HEADER, "1.5,2.5", *ROWS), "line 2: has 2 cells"),
    (CLEAN.replace(".", ","), "line 1: the header has 5 names, but .* decimal commas"),
    ("steering,ray\n" + "0,5,12\n" * 9, "line 1: the header has 2 names, but line 2 has 3"),
    (f"extra,{CLEAN}", "line 1: the header has 6 names, but line 2 has 5"),
    (with_cell(7, 0, '"1,234"'), 'line 7: cell 1 is "1,234", but the decimal mark'),
    (with_cell(7, 0, "1.234", EUROPEAN, ";"), 'line 7: cell 1 is "1.234", but the decimal mark'),
    (MANGLED.replace(",", "."), "the decimal mark elsewhere"),
    ("steering;ray\n" + "1;2\n1,234;3\n" * 9, 'line 3: "1,234" could be 1.234 or 1234'),
    (with_cell(12, 2, '"3'), "line 12: .*quotes"),
    (joined(*LINES[:40], ",".join(NAMES[::-1]), *LINES[40:]), "line 41: looks like another header"),
    (joined(*ROWS[:9], *LINES), "line 10: looks like another header"),
    ("1," * 5000 + "1\n", "limit of 4,096 columns"),
    ("x" * 300 + CLEAN, "line 1: a name is longer"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_what_could_be_misread_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"(?s)log.csv.*{cause}"):
        read_log(saved(tmp_path, content))


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read_log(saved(tmp_path, CLEAN))


def test_files_that_pass_the_limit_together_are_refused(tmp_path, monkeypatch):
    both = [saved(tmp_path, CLEAN)] * 2
    monkeypatch.setattr("lapcraft.learn.logs.read.MAX_CELLS", 2 * VALUES.size)
    assert read_log(both).values.size == 2 * VALUES.size
    monkeypatch.setattr("lapcraft.learn.logs.read.MAX_CELLS", 2 * VALUES.size - 1)
    with pytest.raises(InputError, match=r"log\.csv: brings the logs past the limit"):
        read_log(both)


@pytest.mark.parametrize("cell", ["", "NaN", "-inf", "1e39", "#DIV/0!", "01. Feb", "3 ft", "1_0"])
@pytest.mark.parametrize("line", [2, 50, 81])
def test_a_row_with_a_gap_is_skipped_and_named(tmp_path, cell, line):
    log = read_log(saved(tmp_path, with_cell(line, 1, cell)))
    assert_holds(log, values=np.delete(VALUES, line - 2, axis=0))
    (warning,) = log.warnings
    assert f"log.csv, line {line}: ray_ahead is " in warning
    assert cell in warning


def test_a_column_with_many_gaps_costs_no_rows(tmp_path):
    lines = (f"{row},{'' if n % 2 else n}" for n, row in enumerate(ROWS))
    log = read_log(saved(tmp_path, joined(f"{HEADER},rival", *lines)))
    assert_holds(log)
    assert "line 3: rival is empty" in log.gaps[5]


def test_a_log_cut_off_anywhere_in_its_last_row_never_gives_a_wrong_row(tmp_path):
    whole = text_of(NAMES, VALUES, spell="{:.4f}".format)
    for lost in range(2, len(whole.splitlines()[-1]) + 1):
        log = read_log(saved(tmp_path, whole[:-lost]))
        assert_holds(log, values=VALUES[:-1])
        assert "line 81" in log.warnings[0]


def test_a_log_cut_off_inside_a_list(tmp_path):
    whole = unity_text(DRIVE)
    log = read_log(saved(tmp_path, whole[: whole.rindex("]") - 3]))
    assert len(log.values) == 79
    assert "line 81: the last row is cut off" in log.warnings[0]


def test_totals_under_a_column_of_text_are_no_row(tmp_path):
    log = read_log(saved(tmp_path, SAVED_AS["dates"] + "Total,9,9,9,9,9\nAverage,1,1,1,1,1\n"))
    assert_holds(log)
    assert "line 82: sums up the rows" in log.warnings[0]


def test_percentages_are_shares(tmp_path):
    log = read_log(saved(tmp_path, "steering,throttle\n" + "0.5,25%\n0.25,100%\n" * 5))
    assert log.values[:2].tolist() == [[0.5, 0.25], [0.25, 1]]


LISTS = {
    "python": lambda rays: f'"{rays}"',
    "unquoted": str,
    "tuple": lambda rays: str(tuple(rays)),
    "no brackets": lambda rays: '"' + ",".join(map(str, rays)) + '"',
    "semicolons": lambda rays: ";".join(map(str, rays)),
    "numpy scalars": lambda rays: '"' + str([np.float64(ray) for ray in rays]) + '"',
    "numpy over several lines": lambda rays: f'"{np.array2string(np.array(rays), 40)}"',
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_in_a_cell_becomes_columns(tmp_path, form):
    d = drive(rows=120, rays=20)
    with np.printoptions(suppress=True):
        log = read_log(saved(tmp_path, unity_text(d, LISTS[form])))
    assert_holds(log, [f"raycasts_{n}" for n in range(20)], d["rays"])
    assert_holds(log, ["speed"], d["speed"][:, None])
    assert not log.warnings


def test_a_list_of_another_length_is_refused(tmp_path):
    lines = unity_text(DRIVE).splitlines()
    lines[30] = lines[30].replace("[", "[1.5, ")
    with pytest.raises(InputError, match="line 31: cell 4 is a list of 4, where others have 3"):
        read_log(saved(tmp_path, joined(*lines)))


def test_a_header_one_name_short_does_not_shift_the_columns(tmp_path):
    values = torcs_values()
    log = read_log(saved(tmp_path, torcs_text(values, TORCS[:-1])))
    assert_holds(log, TORCS, values)
    assert "line 1: the header has 24 names over 25 columns" in log.warnings[0]


def test_unless_the_first_column_counts_the_rows(tmp_path):
    log = read_log(saved(tmp_path, joined(HEADER, *(f'"{n}",{r}' for n, r in enumerate(ROWS)))))
    assert_holds(log)
    assert "The first counts the rows" in log.warnings[0]


def test_names_may_be_angles_or_repeated(tmp_path):
    angles = ["-45", "0", "45", "speed", "steering"]
    assert_holds(read_log(saved(tmp_path, text_of(angles, VALUES))), angles)
    log = read_log(saved(tmp_path, text_of(["ray"] * 3 + NAMES[3:], VALUES)))
    assert_holds(log, ["ray_0", "ray_1", "ray_2", *NAMES[3:]])


@pytest.mark.parametrize("top", ["", "My drive\n", "0,1,2,3,4\n"])
def test_no_header(tmp_path, top):
    log = read_log(saved(tmp_path, top + joined(*ROWS)))
    assert not log.has_header
    assert_holds(log, [f"column_{n}" for n in range(1, 6)])


def test_the_real_files(data):
    for path in sorted((data / "logs").glob("18*.txt")):
        rows = [line.split(";") for line in path.read_text().split()]
        log = read_log(path)
        np.testing.assert_array_equal(log.values, np.array(rows, float).astype(np.float32))
        assert log.values.shape[1] == 47
        assert not log.warnings


def test_files_are_matched_by_name(tmp_path):
    shouted = ["Time", *(name.upper() for name in NAMES[::-1])]
    other = text_of(shouted, np.column_stack([DRIVE["time"], VALUES[::-1, ::-1]]), ";")
    first = with_cell(5, 0, "NaN")
    log = read_log([saved(tmp_path, first), saved(tmp_path, other, "other.csv")])
    assert_holds(log, values=np.vstack([np.delete(VALUES, 3, axis=0), VALUES[::-1]]))
    assert log.starts == (0, 79)


def test_a_sibling_with_no_header_borrows_one(tmp_path):
    one, other = torcs_values(seed=1), torcs_values(seed=2)
    bare = saved(tmp_path, torcs_text(one, []), "bare.csv")
    log = read_log([bare, saved(tmp_path, torcs_text(other, TORCS[:-1]))])
    assert_holds(log, TORCS, np.vstack([one, other]))
    assert "bare.csv: has no header" in log.warnings[0]


def test_files_that_disagree_are_refused(tmp_path):
    clean = saved(tmp_path, CLEAN)
    with pytest.raises(InputError, match=r"other.csv: lacks speed, which .*log.csv has"):
        read_log([clean, saved(tmp_path, CLEAN.replace("speed", "rpm"), "other.csv")])
    with pytest.raises(InputError, match=r"other.csv: has 4 columns and no header"):
        read_log([clean, saved(tmp_path, text_of([], VALUES[:, 1:]), "other.csv")])
    assert "repeats" in read_log([clean, clean]).warnings[0]


def outcome(path):
    try:
        log = read_log(path)
    except InputError as error:
        return str(error)
    return log.names, log.values.tobytes(), log.warnings, log.gaps


def test_numpy_splits_rows_as_the_csv_module_does_however_a_file_is_damaged(tmp_path, monkeypatch):
    """And no damage gives anything but an InputError."""
    chance = random.Random(1)
    forms = [form for form in SAVED_AS.values() if isinstance(form, str)]
    forms += [unity_text(DRIVE, spell) for spell in LISTS.values()]
    scraps = [*'",;.\n\t -#%[]e0', "", "nan", '""', "\n\n", " # a", "\xa0", "\x0c", "٣", "1e999"]
    monkeypatch.setattr(matrix, "_BLOCK_CHARACTERS", (900, 200))
    for form in forms * 2 + [CLEAN, EUROPEAN] * 15:
        damaged = form
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(damaged))
            damaged = damaged[:at] + chance.choice(scraps) + damaged[at + chance.randrange(3) :]
        path = saved(tmp_path, damaged)
        quick = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(matrix, "_split_regular", lambda *_: None)
            assert outcome(path) == quick


@pytest.mark.parametrize(
    "content",
    [CLEAN, EUROPEAN, unity_text(DRIVE), SAVED_AS["dates"], SAVED_AS["doubled line ends"]],
    ids=["plain", "decimal commas", "lists", "dates", "blank lines"],
)
def test_regular_files_never_go_the_slow_way(tmp_path, monkeypatch, content):
    monkeypatch.setattr(matrix, "_split_by_rows", None)
    assert len(read_log(saved(tmp_path, content)).values) == 80


def test_a_gap_deep_in_a_long_file_has_the_right_line(tmp_path):
    lines = [HEADER, *ROWS * 200]
    lines[15_000] = lines[15_000].rpartition(",")[0] + ",oops"
    log = read_log(saved(tmp_path, "\r\n\r\n".join(lines) + "\r\n"))
    assert_holds(log, values=np.delete(np.tile(VALUES, (200, 1)), 14_999, axis=0))
    assert 'line 30001: steering is "oops"' in log.warnings[0]
