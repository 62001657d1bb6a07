"""`python -m lapcraft` is the `lapcraft` command."""

from lapcraft.cli.main import main

main()
