"""The studio's messages name its controls, and no flags."""

import pytest

from lapcraft.apps.studio.wording import in_page_words
from lapcraft.io.errors import InputError


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("It is stale. Raise --patience-s.", "It is stale."),
        (
            "It is silent. Check the service, or raise --patience-s.",
            "It is silent. Check the service.",
        ),
        ("No road. Pass --road X,Y to choose.", "No road. In Tracks, set “Road” to choose."),
        ("--inputs: x is a target.\nLeave it out of --inputs.", "inputs: x is a target."),
        ("It is missing. Run:\nuv pip install --python p x", None),
        ('No track is called "--x". Choose another.', None),
    ],
)
def test_a_remedy_that_needs_a_flag_is_reworded_or_left_out(said, shown):
    assert in_page_words(said) == (shown or said)


def test_so_is_a_refusal_of_the_real_trainer(studio):
    (studio.folder / "wide.toml").write_text('tracks = ["arena-1"]\ncar = {preset = "gt"}')
    with pytest.raises(InputError, match="--car") as refusal:
        studio.rooms["train"].ask("start", recipe="wide.toml")
    assert studio.context.explain(refusal.value).endswith(
        "so it cannot get through. In Tracks, widen the road with “Width”."
    )
