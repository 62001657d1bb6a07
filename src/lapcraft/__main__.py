"""The `lapcraft` command, and `python -m lapcraft`."""

import signal


def main() -> None:
    """Until the command is imported it cannot report an interruption, so one is only noted."""
    early: list[int] = []
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, _: early.append(number))
    from lapcraft.apps.cli import main as command

    command.main(early)


if __name__ == "__main__":
    main()
