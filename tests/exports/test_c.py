"""What only a C header must do: share a program with others, and live within a fixed room."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from tests.exports.runners import STRICTLY, output, run
from tests.exports.test_ace import ace
from tests.exports.test_conformance import KINDS, recording, source


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "g++ -x c++"])
def test_every_kind_shares_one_program_of_two_files(compiler, tmp_path):
    """Each header is included twice, and each kind that sees by rays alone decides."""
    drivers = {f"Kind{at}": recording(kind).driver for at, kind in enumerate(KINDS)}
    includes, lines, expected = "#include <stdio.h>\n", [], []
    for name, driver in (drivers | {"Ace": ace()}).items():
        lc.export(driver, "c", tmp_path / f"{name}.h", settings={"recovery": False})
        includes += f'#include "{name}.h"\n' * 2
    for (name, driver), kind in zip(drivers.items(), KINDS, strict=True):
        if driver.driver.FINDS_ITS_WAY or driver.car.measured_readings:
            continue
        call = "decide", [9.0 + ray for ray in range(driver.car.ray_count)], 5.0, 0.0, 0.0
        expected.append(run("js", source(kind, "js"), [call])[0][0])
        lines.append(
            f"{{ static {name} own; {name}_init(&own); double rays[{name}_RAY_COUNT];"
            f"for (int ray = 0; ray < {name}_RAY_COUNT; ray++) {{ rays[ray] = 9 + ray; }}"
            f'printf("%g ", {name}_decide(&own, rays, {name}_RAY_COUNT, 5, 0, 0).steering); }}'
        )
    (tmp_path / "other.c").write_text(includes)
    (tmp_path / "main.c").write_text(f"{includes}int main(void) {{ {''.join(lines)} }}\n")
    output(f"{compiler} {STRICTLY} main.c other.c -o main -lm".split(), tmp_path, 120)
    assert len(expected) >= 4
    assert np.array(output(["./main"], tmp_path, 120).split(), float) == pytest.approx(
        expected, abs=1e-5
    )


def test_two_drivers_with_one_name_do_not_compile(tmp_path):
    for kind in ("linear", "network"):
        (tmp_path / f"{kind}.h").write_text(source(kind, "c"), "utf-8")
    (tmp_path / "main.c").write_text('#include "linear.h"\n#include "network.h"\n')
    with pytest.raises(AssertionError, match="redefinition"):
        output(["gcc", "-fsyntax-only", "main.c"], tmp_path, 120)


def test_a_path_that_has_no_room_is_refused_until_it_is_given_more():
    header, calls = source_of(lc.load_driver("steady"), "c"), [("set_path", [0, 0, 2e4, 0], False)]
    with pytest.raises(AssertionError, match="Define a larger Driver_PATH_ROOM"):
        run("c", header, calls)
    assert run("c", f"#define Driver_PATH_ROOM 50000\n{header}", calls) == [1]
