"""Logs of the kinds that users bring, made from numbers that the tests know."""

import numpy as np

ARTICLE = [
    "distfwrd",
    "distfr",
    "distfr1",
    "distfr2",
    "distfl",
    "distfl1",
    "distfl2",
    "distbr",
    "distbl",
    "distbac",
    "distRight",
    "distLeft",
    "AccLvl",
    "BreakLvl",
    "FrwdVel",
    "righVel",
    "stering",
]
TORCS = [
    *("ACCELERATION", "BRAKE", "STEERING", "SPEED", "TRACK_POSITION", "ANGLE_TO_TRACK_AXIS"),
    *(f"TRACK_EDGE_{n}" for n in range(19)),
]


def drive(rows=240, rays=5, seed=0):
    """A car that weaves down a straight road 10 m wide, with rays from right to left."""
    random = np.random.default_rng(seed)
    time = np.arange(rows) * 0.02
    offset, angle = 0.7 * np.sin(3 * time + seed), 0.1 * np.cos(7 * time)
    across = np.sin(np.linspace(-1.5, 1.5, rays) + angle[:, None])
    reach = 5 * (1 - np.sign(across) * offset[:, None]) / np.abs(across)
    columns = {
        "time": time,
        "offset": offset,
        "angle": angle,
        "rays": np.minimum(reach, 200),
        "speed": random.uniform(900, 1400, rows),
        "steering": np.clip(-offset / 2 - 3 * angle + random.normal(0, 0.2, rows), -1, 1),
        "throttle": random.uniform(0, 1, rows),
        "brake": random.uniform(0, 1, rows) * (random.random(rows) < 0.2),
    }
    return {name: values.round(4) for name, values in columns.items()}


def text_of(names, values, separator=",", spell=str):
    rows = [[spell(cell) for cell in row] for row in np.asarray(values).tolist()]
    return "".join(separator.join(row) + "\n" for row in [names] * bool(names) + rows)


def torcs_values(rows=240, seed=0):
    d = drive(rows, 19, seed)
    d["steering"][3] = 1.6e-5
    order = ("throttle", "brake", "steering", "speed", "offset", "angle", "rays")
    return np.column_stack([d[name] for name in order])


def torcs_text(values, names=TORCS):
    return text_of(names, values, spell=lambda cell: str(cell).upper().replace("E-0", "E-"))


def unity_text(d, spell=lambda rays: f'"{rays}"'):
    lines = [
        "timestamp,steering_input,acceleration_input,raycasts,speed,steering,"
        "position_x,position_y,position_z"
    ]
    for row, time in enumerate(d["time"]):
        wheels = 0.9 * d["steering"][max(row - 1, 0)]
        cells = [1.7e9 + time, d["steering"][row], d["throttle"][row] - d["brake"][row]]
        cells += [spell(d["rays"][row].tolist()), d["speed"][row], wheels, d["offset"][row], 0.5]
        lines.append(",".join(map(str, [*cells, 20 * time])))
    return "\n".join(lines) + "\n"


def saved(folder, content, name="log.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
