"""Finding inputs and targets, and the warnings that go with them."""

import numpy as np
import pytest

from lapcraft.io.errors import InputError
from lapcraft.learn.imitation.imitate import imitate
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.mirror import reflection_by_names
from lapcraft.learn.logs.notes import Notes, write_notes
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import choose
from lapcraft.model.cars.presets import PRESETS
from tests.learn.logs.samples import ARTICLE, TORCS, drive, saved, text_of, torcs_values, unity_text

ROWS = 2400
DRIVE = drive(ROWS)


def log_of(**columns):
    return Log(tuple(columns), np.column_stack(list(columns.values())).astype(np.float32))


def noise(seed, low=0.0):
    return np.random.default_rng(seed).uniform(low, 1, ROWS)


def inputs_of(roles):
    return [column.name for column in roles.columns.inputs]


def targets_of(roles):
    return {column.means: column.name for column in roles.columns.outputs}


@pytest.fixture
def torcs():
    return Log(tuple(TORCS), torcs_values(ROWS).astype(np.float32))


@pytest.fixture
def unity(tmp_path):
    return read_log(saved(tmp_path, unity_text(DRIVE)))


@pytest.fixture
def article():
    columns = {name: noise(n) for n, name in enumerate(ARTICLE)}
    return log_of(**columns | {"righVel": noise(20, -1), "stering": 3 * noise(21, -1)})


def test_torcs(torcs):
    roles = choose(torcs)
    assert targets_of(roles) == {
        "steering": "STEERING",
        "throttle": "ACCELERATION",
        "brake": "BRAKE",
    }
    assert (roles.inputs, roles.targets) == (tuple(range(3, 25)), (2, 0, 1))
    assert not roles.warnings
    assert "TRACK_EDGE_0 … TRACK_EDGE_18" in roles.summary[1]


def test_unity_learns_the_input_and_not_the_wheels(unity):
    roles = choose(unity)
    assert targets_of(roles) == {"steering": "steering_input", "pedal": "acceleration_input"}
    assert inputs_of(roles) == [*(f"raycasts_{n}" for n in range(5)), "speed"]
    assert "Left out: steering (would leak steering_input)" in roles.summary
    assert {*roles.left_out} == {"timestamp", "steering", *(f"position_{a}" for a in "xyz")}
    (warning,) = choose(unity, "raycasts,steering").warnings
    assert warning.startswith("steering is named after the steering, so it may leak")


def test_the_articles_spelling_and_units(article):
    roles = choose(article)
    assert targets_of(roles) == {"steering": "stering", "throttle": "AccLvl", "brake": "BreakLvl"}
    assert roles.columns.outputs[0].scale == pytest.approx(3, abs=0.01)
    alone = choose(article, pedals=False)
    assert (alone.inputs, alone.targets) == (roles.inputs, (16,))
    assert targets_of(choose(article, targets="steering")) == {"steering": "stering"}
    assert "throttle" not in targets_of(choose(article, inputs="dist*,AccLvl"))


def test_eleven_rows_are_too_few(data):
    with pytest.raises(InputError, match="11 rows are too few to learn from"):
        choose(read_log(data / "azure_sample.csv"))


def test_the_articles_dead_and_duplicated_sensors(data):
    sample = read_log(data / "azure_sample.csv")
    warnings = "\n".join(choose(Log(sample.names, np.tile(sample.values, (5, 1)))).warnings)
    assert "Dead sensors: distfr, distfl never change" in warnings
    assert "distbl equals distbr" in warnings


def test_with_no_header_the_columns_are_shown(data):
    log = read_log(data / "logs" / "18.01.18_02.32.txt")
    with pytest.raises(InputError, match="counting from 1") as refusal:
        choose(log)
    for line in ("1  0.006 to 17.43, only rises", "4  -1 to 0.788", "7-8  always 0"):
        assert line in str(refusal.value)
    roles = choose(log, "6,11-46", "2-4")
    assert (roles.inputs, roles.targets) == ((5, *range(10, 46)), (3, 1, 2))
    guessed = choose(log, targets="4")
    assert {*guessed.left_out} == {"column_1", "column_7", "column_8", "column_47"}
    assert any("Choose the sensors with --inputs" in warning for warning in guessed.warnings)


def test_a_log_whose_rays_are_all_dead(data):
    log = read_log(data / "logs" / "18.02.27_01.05.44.txt")
    with pytest.raises(InputError, match="nothing to steer by"):
        choose(log, "11-46", "4")
    warnings = "\n".join(choose(log, "6,11-46", "4").warnings)
    assert "Dead sensors: column_11 … column_46" in warnings
    assert "runs from 0 to 1" in warnings


@pytest.mark.parametrize(
    ("name", "means"),
    [
        *(("SteeringAngle", "steering"), ("Steer (deg)", "steering"), ("user/angle", "steering")),
        *(("Horizontal", "steering"), ("cmd_steer", "steering"), ("Gas", "throttle")),
        *(("accel", "throttle"), ("Throttle [%]", "throttle"), ("brake_pedal", "brake")),
    ],
)
def test_other_names_for_controls(name, means):
    columns = {"ray": noise(1), name: noise(2, -1 if means == "steering" else 0)}
    if means != "steering":
        columns["steer"] = noise(3, -1)
    assert targets_of(choose(log_of(**columns)))[means] == name


def test_what_is_no_sensor_by_name():
    sensors = ["trackPos", "speedX", "yaw_rate", "time_to_collision", "accel_x", "dist_left"]
    others = ["Time (s)", "curLapTime", "frame", "Lap", "posX", "z", "heading", "distRaced"]
    others += ["handbrake", "gear", "prev_steering", "reward", "Unnamed: 0", "latitude"]
    columns = {name: noise(n) for n, name in enumerate(sensors + others)}
    assert inputs_of(choose(log_of(**columns, steer=noise(99, -1)))) == sensors


def test_a_measured_acceleration_is_no_pedal():
    log = log_of(ray=noise(1), steer=noise(2, -1), acceleration=9 * noise(3, -1))
    assert targets_of(choose(log)) == {"steering": "steer"}


@pytest.mark.parametrize(
    ("wanted", "columns"),
    [
        ("speed, 7-9", (3, 6, 7, 8)),
        ("24-", (23, 24)),
        ("track_edge", tuple(range(6, 25))),
        ("TRACK_EDGE_1?,4,4", (*range(16, 25), 3)),
        (["SPEED", 5], (3, 4)),
    ],
)
def test_ways_to_name_columns(torcs, wanted, columns):
    assert choose(torcs, wanted).inputs == columns


def test_a_target_can_be_given_its_meaning(torcs):
    bare = Log(tuple(f"column_{n}" for n in range(1, 26)), torcs.values)
    assert choose(bare, "4-", "1-3").targets == (2, 0, 1)
    assert choose(bare, "4-", "brake=1,steering=3,throttle=2").targets == (2, 1, 0)


@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        ("SPED", None, 'no column "SPED". Did you mean "SPEED"'),
        ("0-5", None, "Positions count from 1 to 25"),
        ("9-7", None, "runs upwards"),
        ("26", None, "Positions count from 1 to 25"),
        (" , ", None, "--inputs names no column"),
        ("3-9", None, "STEERING is a target"),
        (None, "1-6", "a driver has one steering"),
        (None, "pedal=1,brake=2", "either one pedal or"),
    ],
)
def test_bad_choices(torcs, inputs, targets, message):
    with pytest.raises(InputError, match=message):
        choose(torcs, inputs, targets)


def test_what_cannot_be_learnt_is_refused(tmp_path):
    with pytest.raises(InputError, match="could each be the steering"):
        choose(log_of(ray=noise(1), steer=noise(2, -1), steering=noise(3, -1)))
    with pytest.raises(InputError, match="steer is always 0"):
        choose(log_of(ray=noise(1), steer=np.zeros(ROWS)))
    path = saved(tmp_path, "ray,lidar,steer\n" + "1,inf,0.5\n2,3,-0.5\n" * 40)
    assert 'line 2: lidar is "inf"' in choose(read_log(path)).warnings[0]
    with pytest.raises(InputError, match='line 2: lidar is "inf"'):
        choose(read_log(path), "ray,lidar")


@pytest.mark.parametrize(
    ("steering", "other", "warning"),
    [
        (noise(1, -1), 0.1 * noise(2) - 30 * noise(1, -1), "other follows steer"),
        (noise(1, -1) * (noise(3) < 0.1), noise(2), "straight in 89%"),
        (noise(1, -0.1), noise(2), "One-sided steering: steer is positive in 9"),
        (noise(1, -1), noise(9), "other equals ray"),
        (noise(1, -1), np.full(ROWS, 7), "Dead sensor: other is always 7"),
    ],
)
def test_each_fault_gets_its_warning_alone(steering, other, warning):
    (said,) = choose(log_of(ray=noise(9), other=other, steer=steering)).warnings
    assert warning in said


def noted(folder, name="log.csv", seed=0, range_m=20):
    """Its names mislead, so only the notes can explain them."""
    car = PRESETS["arcade"] | {"rays": [{"angles_deg": [30, -30], "range_m": range_m}]}
    columns = {
        "inputs": [{"name": "x", "means": "ray_0_m"}, {"name": "steering", "means": "ray_1_m"}],
        "outputs": [
            {"name": "u", "means": "steering", "scale": -3},
            {"name": "v", "means": "pedal"},
        ],
    }
    values = np.random.default_rng(seed).uniform(-1, 1, (60, 5))
    path = saved(folder, text_of(["V", "u", "steering", "x", "extra"], values), name)
    keys = {"driven_by": "a script", "held_speed_mps": 5, "rows": 60, "track": {}}
    write_notes(path, Notes.model_validate(keys | {"car": car, "columns": columns}))
    return path


def test_notes_give_the_meanings(tmp_path):
    log = read_log([noted(tmp_path), noted(tmp_path, "more.csv", 1)])
    roles = choose(log)
    assert roles.notes
    assert [(c.name, c.means, c.scale) for c in roles.columns.outputs] == [("u", "steering", -3)]
    assert [column.means for column in roles.columns.inputs] == ["ray_1_m", "ray_0_m"]
    assert targets_of(choose(log, pedals=True)) == {"steering": "u", "pedal": "v"}
    beyond = choose(log, "x,extra")
    assert beyond.notes is None
    assert "cannot be raced" in beyond.warnings[0]


def test_notes_that_do_not_fit(tmp_path):
    path = noted(tmp_path)
    with pytest.raises(InputError, match=r"more.csv: was recorded with another car"):
        read_log([path, noted(tmp_path, "more.csv", 1, range_m=5)])
    log = read_log(saved(tmp_path, text_of(TORCS, torcs_values())))
    assert log.notes is None
    assert "describes other columns" in log.warnings[0]


def swaps_of(log, **chosen):
    return set(reflection_by_names(log, choose(log, **chosen)).swaps)


def test_mirror_by_left_and_right(article):
    assert swaps_of(article) == {"2=5", "3=6", "4=7", "8=9", "11=12", "-16"}


def test_mirror_of_a_numbered_fan(torcs):
    assert swaps_of(torcs) == {"-5", "-6", *(f"{7 + n}={25 - n}" for n in range(9))}
    assert "assumes that" in reflection_by_names(torcs, choose(torcs)).summary


def test_mirror_by_angles():
    columns = {f"ray_{angle}": noise(angle + 90) for angle in (0, 30, -30, -90, 90)}
    assert swaps_of(log_of(**columns, steer=noise(1, -1))) == {"2=3", "4=5"}


def test_what_names_do_not_tell_is_not_mirrored(article):
    with pytest.raises(InputError, match=r"mirror image of distfr\."):
        swaps_of(article, inputs="distfwrd,distfr")
    with pytest.raises(InputError, match="tells left from right"):
        swaps_of(article, inputs="distfwrd,FrwdVel")
    with pytest.raises(InputError, match="straight ahead may not be 0"):
        swaps_of(log_of(left=noise(1), right=noise(2), steer=noise(3)))


def test_a_real_ring_of_rays_is_not_taken_for_a_fan(data):
    values = read_log(data / "logs" / "18.01.18_02.32.txt").values
    for first in (0, 9, 18, 27):
        rays = {f"ray_{n}": values[:, 10 + (first + n) % 36] for n in range(36)}
        with pytest.raises(InputError, match="mirror image of ray_0 … ray_35"):
            swaps_of(log_of(**rays, steer=values[:, 3]))


def test_imitate_mirrors_a_foreign_log_by_its_names(tmp_path):
    """The driver pulls to the left, which only mirroring can teach a model not to do."""
    left, right = noise(1), noise(2)
    values = np.column_stack([left, right, left - right + 0.3])
    path = saved(tmp_path, text_of(["ray_left", "ray_right", "steer"], values))
    for mirror, error in ((False, 0), (True, 0.3)):
        (model,) = imitate(path, model=["linear"], mirror=mirror, threads=1).models
        assert model.rmse["steer"] == pytest.approx(error, abs=0.02)
