"""The published experiments, run over many seeds.

A study is a module with `run(lab: Lab) -> Findings`, and a line in `catalogue.py`:

    def lap_time(seed: int, traction: float) -> float: ...    # a job, on one thread

    def run(lab: Lab) -> Findings:
        times = lab.run({"dry": partial(lap_time, traction=1.0),
                         "wet": partial(lap_time, traction=0.5)})
        slower = exceeds(Sample("wet", times["wet"], "s"), Sample("dry", times["dry"], "s"))
        claim = Claim("Rain slows the cars", "slower", slower, slower.holds,
                      test=slower.test, reason="The corners are too gentle to need the grip.")
        return Findings("Rain", "Its source", [claim])

If a setting was chosen to bring out the published result, judge the claim with the natural setting
too, which then gives the verdict:

    replace(claim, calibrated=Calibration("a traction of 0.1", "the source's 0.5", natural_claim))

A study's package has `experiments.py` (what is run), `claims.py` (the verdicts) and `exhibits.py`
(the tables and figures).

`lab.py` runs the jobs, `samples.py` sums them up, `findings.py` holds claims and tables, and
`view/reports/figures.py` the pictures.

`catalogue.reproduce(name, Lab(seeds=2, tiny=True))` runs a study in a test.
"""
