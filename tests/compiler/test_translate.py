"""A translated function gives what Python gives, in every language."""

import numpy as np
import pytest

from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.program import Given, Local
from lapcraft.compiler.translate.values import Untranslatable
from lapcraft.exports.source import LANGUAGES
from tests.exports.runners import run


def _split(value):
    whole = int(value)
    return whole, value - whole, value < 0.0


def awkward(values, new):
    """It swaps, shadows reserved words, divides integers, and leans on precedence."""
    low, high, count = 0.0, 1.0, 0
    for at in range(len(values)):
        whole, _, negative = _split(values[at])
        if not negative and not (whole == 2 or whole > 4):
            continue
        low, high = high - (low - values[at]), low * -1.0 - -new
        count += 1
        if count > 5:
            break
    while count > 2:
        count >>= 1
    var = (low if low < high else high) / (2.0 * new) + (1 if 0.0 < low < 3.0 else -1)
    return (
        var,
        count / 4,
        -(low + high) * (low - high) + low * high * var - new * (low - var) * high,
    )


@pytest.mark.parametrize("target", LANGUAGES)
def test_it_gives_what_python_gives(target):
    program = translate({awkward: (Given("values"), Local("new", "float"))})
    rows = np.random.default_rng(1).integers(-28, 28, (40, 9)) / 4
    calls = [("awkward", row[: at % 10].tolist(), 0.5 + at) for at, row in enumerate(rows)]
    results = run(target, LANGUAGES[target](program).file("Driver", []), calls)
    np.testing.assert_allclose(results, [awkward(*given) for _, *given in calls], atol=1e-9)


def remainder(x):
    return x % 2.0


def stepped(x):
    for at in range(0, 9, 2):
        x += at
    return x


@pytest.mark.parametrize("function", [remainder, stepped])
def test_what_languages_differ_over_is_refused(function):
    with pytest.raises(Untranslatable):
        translate({function: (Local("x", "float"),)})
