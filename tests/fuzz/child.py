"""Feed mutants to the readers in a process of its own, so that a crash is seen and memory capped.

It prints a line of JSON before each case and one after. For a longer search than the tests':

    python -m tests.fuzz.child FOLDER --cases 500 --first 100 --only driver | grep fault
"""

import argparse
import faulthandler
import gc
import json
import logging
import os
import random
import re
import resource
import signal
import traceback
import warnings
from pathlib import Path

from lapcraft.io.errors import InputError
from tests.fuzz import mutants, samples
from tests.fuzz.beyond import LIMITS
from tests.fuzz.readers import READERS

SPARE_BYTES = 2**31
LONGEST_LINE = 1500


class Hung(BaseException):
    """No reader's `except Exception` catches it."""


def _hung(*_):
    raise Hung


def cap_memory():
    """Whatever is mapped by now, and some to spare."""
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)


def ending(work, names, patience_s):
    """How some work ends: accepted, refused in a short message with one of `names`, or a fault."""
    signal.setitimer(signal.ITIMER_VIRTUAL, patience_s)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            work()
    except InputError as error:
        message = str(error)
        if max(map(len, message.split("\n"))) > LONGEST_LINE:
            return {"fault": f"a long message: {message[:99]}…{message[-99:]}"}
        if not any(name in message for name in names):
            return {"fault": f"names no file: {message}"}
        return {"refused": message}
    except (Exception, Hung) as error:
        frames = [
            each
            for each in traceback.extract_tb(error.__traceback__)
            if "lapcraft" in each.filename
        ]
        where = " < ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames[:-4:-1])
        return {"fault": f"{type(error).__name__} at {where}: {error!s:.200}"}
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return {"accepted": True}


def say(**keys):
    print(json.dumps(keys), flush=True)


def fuzz(name, seeds, patience_s):
    reader = READERS[name]()
    names = reader.path.stem, *reader.named_by
    for seed in ("sample", *seeds):
        say(reader=name, seed=seed)
        data = reader.sample if seed == "sample" else reader.mutate(random.Random(f"{name} {seed}"))
        reader.path.write_bytes(data)
        ended = ending(lambda: reader.use(reader.path), names, patience_s * (seed != "sample"))
        if "fault" in ended:
            Path(f"fault {name} {seed}{reader.path.suffix}").write_bytes(data)
        say(reader=name, seed=seed, **ended)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to work, and keep each faulty mutant")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--only", default="", help="a pattern in the readers' names")
    parser.add_argument("--patience", type=float, default=120, help="CPU seconds for a case")
    flags = parser.parse_args()
    flags.folder.mkdir(exist_ok=True)
    os.chdir(flags.folder)
    Path("ring.json").write_bytes(mutants.as_json(samples.NATIVE))
    faulthandler.enable()
    logging.disable()
    signal.signal(signal.SIGVTALRM, _hung)
    gc.freeze()  # Or each large file would have every imported object looked over many times.
    gc.set_threshold(100_000)
    cap_memory()
    wanted = re.compile(flags.only).search
    for name, (_, attempt) in LIMITS.items() if wanted("limits") else ():
        say(reader="limits", seed=name)
        say(reader="limits", seed=name, **ending(attempt, ["beyond"], flags.patience))
    for name in filter(wanted, READERS):
        fuzz(name, range(flags.first, flags.first + flags.cases), flags.patience)


if __name__ == "__main__":
    main()
