"""The lines of the manual that are not run, and why. A `lapcraft` line is still parsed."""

import re

NOT_RUN = {
    r"^(\S*/)?(pip|uv|make|git) |^python3? -m venv |^(\.|source) \S+activate$": "installs",
    r"^lapcraft reproduce ": "takes minutes; tests/studies runs small studies",
    r"^dask | --cluster ": "needs a cluster; tests/learn/backends/cluster starts one",
    r" --device cuda": "needs a GPU",
    r"^godot |^lapcraft tune --(port|game godot) ": "tests/exports/engines runs Godot",
    r" --to (godot|unity) .*--overwrite": "needs that run; tests/exports/engines exports some",
    r"^lapcraft race http:": "drives in real time; tests/sim/remote races served drivers",
}
# These take seconds each, so only the README, the tutorial and the guides run them.
NOT_RUN_IN_REFERENCE = {
    r"^lapcraft track show circuit\.csv .*--png ": "the tutorial runs it",
    r"^lapcraft export .* --to html ": "the tutorial runs it",
    r"^lapcraft (record ace|imitate ace\.csv) ": "tests/learn/racing teaches with an ace",
    r"^lapcraft (imitate minute\.csv|race runs/corrected) ": "tests/learn/imitation runs rounds",
    r"^lapcraft train traffic": "tests/studies/test_traffic.py evolves its values",
}


def is_run(line, *, in_reference):
    patterns = NOT_RUN | NOT_RUN_IN_REFERENCE if in_reference else NOT_RUN
    return not any(re.search(pattern, line) for pattern in patterns)
