"""Makes the calls in calls.bin on the class in driver.py. The format is in runners.py."""

import runpy
import time
from array import array
from pathlib import Path


def read(stream):
    size = int(next(stream))
    if size == -3:
        flat = read(stream)
        return list(zip(flat[::2], flat[1::2], strict=True))
    if size < 0:
        return next(stream) if size == -1 else bool(next(stream))
    return [next(stream) for _ in range(size)]


driver = runpy.run_path("driver.py")["Driver"]()
names = Path("names.txt").read_text().split()
calls, results, times = iter(array("d", Path("calls.bin").read_bytes())), array("d"), array("d")
for number in calls:
    name, given = names[int(number)], [read(calls) for _ in range(int(next(calls)))]
    began_s = time.perf_counter()
    result = getattr(driver, name if hasattr(driver, name) else name.upper())
    if callable(result):
        result = result(*given)
    elif given:
        result = setattr(driver, name, *given)
    times.append(time.perf_counter() - began_s)
    found = [] if result is None else result if isinstance(result, tuple | list) else [result]
    results.extend([len(found), *found])
Path("results.bin").write_bytes(results)
Path("times.bin").write_bytes(times)
print("THE END")
