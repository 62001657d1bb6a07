"""The built-in cars, and the choice of one for a road."""

import math
from typing import Any

_FORWARD_FAN_DEG = [-90, -45, -22, -11, -5, -2, 0, 2, 5, 11, 22, 45, 90]


def _sensors(range_m: float, speed: float, sideways: float, yaw_rate: float) -> dict[str, Any]:
    return {
        "rays": [{"angles_deg": _FORWARD_FAN_DEG, "range_m": range_m, "response": "sqrt"}],
        "gauges": [
            {"reads": "speed_mps", "full_scale": speed},
            {"reads": "sideways_speed_mps", "full_scale": sideways},
            {"reads": "yaw_rate_radps", "full_scale": yaw_rate},
        ],
    }


PRESETS: dict[str, dict[str, Any]] = {
    "gt": {
        "name": "gt",
        "length_m": 4.7,
        "width_m": 2.0,
        "mass_kg": 1200,
        "inertia_kgm2": 2400,
        "front_axle_m": 1.4,
        "rear_axle_m": 1.4,
        "mass_height_m": 0.35,
        "friction": 12 / 9.81,
        "front_stiffness_per_rad": 22,
        "rear_stiffness_per_rad": 30,
        "lock_deg": math.degrees(0.5),
        "steering_rate_degps": math.degrees(2.0),
        "drive_mps2": 5.3,
        "brake_mps2": 12,
        "drag_kgpm": 0.75,
        "top_speed_mps": 70,
        "reverse_speed_mps": 10,
        **_sensors(range_m=200, speed=70, sideways=7, yaw_rate=2),
    },
    "f1tenth": {
        "name": "f1tenth",
        "length_m": 0.58,
        "width_m": 0.31,
        "mass_kg": 3.74,
        "inertia_kgm2": 0.04712,
        "front_axle_m": 0.15875,
        "rear_axle_m": 0.17145,
        "mass_height_m": 0.074,
        "friction": 1.0489,
        "front_stiffness_per_rad": 4.718,
        "rear_stiffness_per_rad": 5.4562,
        "lock_deg": math.degrees(0.4189),
        "steering_rate_degps": math.degrees(3.2),
        "drive_mps2": 9.51,
        "brake_mps2": 9.51,
        "top_speed_mps": 20,
        "reverse_speed_mps": 5,
        **_sensors(range_m=30, speed=20, sideways=4, yaw_rate=5),
    },
    "mini": {
        "name": "mini",
        "length_m": 0.28,
        "width_m": 0.15,
        "mass_kg": 1.2,
        "inertia_kgm2": 0.008,
        "front_axle_m": 0.08,
        "rear_axle_m": 0.08,
        "mass_height_m": 0.03,
        "friction": 0.9,
        "front_stiffness_per_rad": 8,
        "rear_stiffness_per_rad": 11,
        "lock_deg": 32,
        "steering_rate_degps": 360,
        "drive_mps2": 4,
        "brake_mps2": 7,
        "top_speed_mps": 8,
        "reverse_speed_mps": 2,
        **_sensors(range_m=8, speed=8, sideways=1.5, yaw_rate=8),
    },
    "arcade": {
        "name": "arcade",
        "model": "arcade",
        "length_m": 4.0,
        "width_m": 2.0,
        "mass_kg": 1000,
        "inertia_kgm2": 1667,
        "drive_mps2": 12,
        "brake_mps2": 20,
        "top_speed_mps": 40,
        "reverse_speed_mps": 10,
        "turning_degps2": 600,
        "linear_friction_per_s": 0.3,
        "angular_friction_per_s": 6,
        "sideways_friction_per_s": 3.5,
        **_sensors(range_m=100, speed=40, sideways=10, yaw_rate=2),
    },
    # Togelius and Lucas's toy car, at 7.5 mm to their pixel. The dynamics and noise are our
    # choices: it skids in any bend taken at speed, and a good driver laps an arena in about 15 s.
    "rc": {
        "name": "rc",
        "model": "arcade",
        "length_m": 0.15,
        "width_m": 0.075,
        "mass_kg": 0.15,
        "inertia_kgm2": 0.00035,
        "drive_mps2": 0.4,
        "brake_mps2": 0.4,
        "top_speed_mps": 1.0,
        "reverse_speed_mps": 0.5,
        "turn_degpm": 260,
        "linear_friction_per_s": 0.4,
        "angular_friction_per_s": 5,
        "sideways_friction_per_s": 2,
        "grip_mps2": 0.28,
        "step_s": 0.05,
        "controls": "three_way",
        "rays": [
            {
                "angles_deg": [-90, -45, 0, 45, 90, 180],
                "range_m": [0.75, 1.5, 1.5, 1.5, 0.75, 1.5],
                "response": "proximity",
                "noise": 0.05,
            }
        ],
        "gauges": [
            {"reads": "speed_mps", "full_scale": 1.0, "noise": 0.01},
            {"reads": "waypoint_bearing_rad", "full_scale": 1.0, "noise": 0.01},
        ],
    },
}
PRESETS["f1tenth_lidar"] = PRESETS["f1tenth"] | {
    "name": "f1tenth_lidar",
    "rays": [{"angles_deg": {"first": -135, "last": 135, "count": 1080}, "range_m": 30}],
}

_NARROWEST_ROAD_M = {"gt": 6.0, "f1tenth": 1.2, "mini": 0.0}


def preset_for(road_width_m: float) -> str:
    """The largest preset that has room to race on a road this narrow."""
    return next(name for name, needs_m in _NARROWEST_ROAD_M.items() if needs_m <= road_width_m)
