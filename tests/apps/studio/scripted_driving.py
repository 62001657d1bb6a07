"""Working the Drive room's kart by script, a tenth of a second at a time."""

import numpy as np


def wait(room, seconds):
    for _ in range(round(10 * seconds)):
        room.ask("step")


def hold(room, steering, pedal, seconds):
    room.ask("steer", steering=steering, pedal=pedal)
    wait(room, seconds)


def first(room, name):
    return float(room.world.field(name)[0])


def alone(room):
    room.ask("set_race", aces=0)


def tap_round(room, seconds):
    """Never lifts, and sets its keys ten times a second by what it saw the time before."""
    world, key = room.world, 0
    places = world.track.route.points_at(np.linspace(0, world.track.length_m, 2000)) - world.origin
    places = places[:, 0] + 1j * places[:, 1]
    for _ in range(round(10 * seconds)):
        heading, speed = first(room, "heading_rad"), first(room, "speed_mps")
        at = complex(*world.place_of(0)) + 0.15 * speed * np.exp(1j * heading)
        heading += 0.12 * first(room, "yaw_rate_radps")
        ahead = max(0.5 * speed, world.track.width_min_m / 2) / world.track.length_m * len(places)
        goal = places[(np.argmin(abs(places - at)) + int(ahead)) % len(places)]
        error = np.angle((goal - at) * np.exp(-1j * heading))
        hold(room, key, 1, 0.1)
        key = int(np.sign(error)) * int(abs(error) > 0.12)
