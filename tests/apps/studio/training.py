"""Working the Train room by script."""

import numpy as np

from tests.apps.studio.serving import until

SMALL = 'tracks = ["hangar"]\n[rules]\ntime_limit_s = 15\n[trials]\ncheck_laps = 2\n'


def ready(studio):
    room = studio.rooms["train"]
    until(lambda: room.latest("progress") and not room.latest("busy"))
    return room


def generation(room):
    return room.latest("progress").generation


def skip(room, count=1):
    for _ in range(count):
        wanted = generation(room) + 1
        room.ask("skip")
        until(lambda wanted=wanted: generation(room) == wanted)


def slider(room, key):
    return next(each for each in room.latest("sliders") if each.key == key)


def on_the_route(room, share):
    world = room.world
    place = world.track.route.points_at(np.array([share * world.track.length_m]))[0] - world.origin
    return {"x": place[0], "y": place[1]}


def small_run(studio):
    (studio.folder / "small.toml").write_text(SMALL)
    studio.rooms["train"].ask("start", recipe="small.toml")
    return ready(studio)
