"""What the Python games share: their command line, and the glue that a user would write.

    GAME SEED                       speaks the link on standard input and output
    GAME SEED level FOLDER          writes the level there, and prints its flags and middle line
    GAME SEED drive EXPORT SCENES   drives an exported file, and prints each step

A game has `time` and `cars`, `stand(poses)` and `step(controls)`. A car has `x`, `y` and `heading`,
`hit` for the road's edge, and `bumped` for another car. All are in the game's own units.
"""

import json
import runpy
import sys
from pathlib import Path


def link(game):
    while True:
        car = game.cars[0]
        state = {"time": game.time, "x": car.x, "y": car.y, "heading": car.heading, "hit": car.hit}
        print(json.dumps(state), flush=True)
        if not (line := sys.stdin.readline()):
            return
        answer = json.loads(line)
        if answer.get("reset"):
            game.stand([game.start])
        else:
            game.step([(answer["steering"], answer["pedal"])])


def drive(game, export, scenes):
    """Each scene has `seconds`, `pace` and the cars' `poses`, which may be left to the game."""
    driver_class = runpy.run_path(export)["Driver"]
    for number, scene in enumerate(scenes):
        game.stand(scene.get("poses") or [game.start])
        drivers, end = [driver_class() for _ in game.cars], game.time + scene["seconds"]
        for driver in drivers:
            driver.pace = scene["pace"]
        while game.time < end:
            controls = []
            for car, driver in zip(game.cars, drivers, strict=True):
                rivals = [(other.x, other.y) for other in game.cars if other is not car]
                controls.append(driver.drive(game.time, car.x, car.y, car.heading, rivals))
            game.step(controls)
            cars = [[car.x, car.y, car.hit, car.bumped] for car in game.cars]
            print(json.dumps({"scene": number, "time": game.time, "cars": cars}))


def main(game_class):
    seed, *arguments = sys.argv[1:] or ["1"]
    game = game_class(int(seed))
    match arguments:
        case []:
            link(game)
        case ["level", folder]:
            print(json.dumps(game.write_level(Path(folder))))
        case ["drive", export, scenes]:
            drive(game, export, json.loads(Path(scenes).read_text()))
        case _:
            sys.exit(__doc__)
