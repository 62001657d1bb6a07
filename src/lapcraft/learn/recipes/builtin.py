"""The built-in recipes: the TOML files in this folder."""

from pathlib import Path

DEFAULT = "racer"
SERVICE_RECIPE = "imitation"
"""For a web service that describes no car."""
GAME_RECIPE = "game"
"""What `car fit` advises."""
FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
