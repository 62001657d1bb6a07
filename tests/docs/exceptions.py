"""The lines of the manual that are not run, and why. A `lapcraft` line is still parsed."""

import re

NOT_RUN = {
    r"^(\S*/)?(pip|uv|make|git) |^python3? -m venv |^(\.|source) \S+activate$": "installs",
    r"^lapcraft reproduce ": "takes minutes; tests/studies runs small studies",
    r"^dask | --cluster ": "needs a cluster; tests/cluster starts one",
    r" --device cuda": "needs a GPU",
    r"^python -m benchmarks": "measures time",
    r"^python examples/": "tests/examples runs these scripts, but for PPO's, which needs PyTorch",
    r"^godot3 ": "opens a window; tests/examples plays the game without one",
    r"https://HOST/": "stands for the reader's own service",
    r"^lapcraft race http:": "drives in real time; tests/remote races served drivers",
}


def is_run(line):
    return not any(re.search(pattern, line) for pattern in NOT_RUN)
