"""Jobs that need no simulator, in a module that a worker imports at once."""

import os
import sys
import time

from lapcraft.io.errors import InputError


def square(number):
    return number * number


def refuse():
    raise InputError("No such gene.", code="not_found")


def die():
    os._exit(1)


def wait_for_ever(seed=0):
    print(f"waiting in {os.getpid()}", file=sys.stderr, flush=True)
    time.sleep(600)


def run(lab):
    lab.run({"stuck": wait_for_ever})
