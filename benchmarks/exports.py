"""Each kind of driver in each target, against the engine on 10,000 recorded float32 readings."""

from tests.export.models import model_errors
from tests.export.recordings import KINDS, errors, example, record
from tests.export.runners import TARGETS

RUNS, DECISIONS = 10, 1000
TOLERANCE = 1e-4


def main() -> None:
    for kind in KINDS:
        recording = record(*example(kind), RUNS, DECISIONS)
        for target in TARGETS if driver.driver.FINDS_ITS_WAY else (*TARGETS, "onnx"):
            off = model_errors(recording) if target == "onnx" else errors(recording, target)
            print(
                f"{kind:12} {target:9} worst {off.max():.1e}, "
                f"{(off <= TOLERANCE).mean():.2%} of {len(off):,} within {TOLERANCE:g}",
                flush=True,
            )
