"""The standard job as a plain scalar Numba loop: a car at a time, with walls listed per grid cell.

It does a little less than the engine (simpler tyres, and no sweep between steps), which can only
flatter it.
"""

import math
import time

import numba
import numpy as np
import shapely

from benchmarks.standard_job import Job
from lapcraft.model.cars.bicycle import GRAVITY

CELL_M = 12.0


@numba.njit(inline="always")
def crossing(x, y, dx, dy, wall):
    """How far along (dx, dy) a wall is crossed, or infinity."""
    ex, ey, ax, ay = wall[2] - wall[0], wall[3] - wall[1], wall[0] - x, wall[1] - y
    determinant = dx * ey - dy * ex
    if determinant == 0:
        return math.inf
    along_ray, along_wall = (ax * ey - ay * ex) / determinant, (ax * dy - ay * dx) / determinant
    return along_ray if along_ray >= 0 and 0 <= along_wall <= 1 else math.inf


@numba.njit(fastmath={"contract", "arcp"}, error_model="numpy")
def cast(x, y, dx, dy, reach, walls, starts):
    """Walk the grid cell by cell (Amanatides and Woo) until a wall is hit."""
    column, row = int(x / CELL_M), int(y / CELL_M)
    next_x = ((column + (dx > 0)) * CELL_M - x) / dx if dx else math.inf
    next_y = ((row + (dy > 0)) * CELL_M - y) / dy if dy else math.inf
    while True:
        for wall in range(starts[row, column], starts[row, column + 1]):
            reach = min(reach, crossing(x, y, dx, dy, walls[wall]))
        if reach <= min(next_x, next_y):
            return reach
        if next_x < next_y:
            column, next_x = column + (1 if dx > 0 else -1), next_x + CELL_M / abs(dx)
        else:
            row, next_y = row + (1 if dy > 0 else -1), next_y + CELL_M / abs(dy)


@numba.njit(fastmath={"contract", "arcp"}, error_model="numpy")
def drive(states, weights, rays, figures, walls, starts, route, steps):
    length, width, axle, agility, grip, front_k, rear_k, lock, rate, push, brake, drag = figures[
        :12
    ]
    taper, range_m, step_s = figures[12:]
    inputs, hidden, driven = np.ones(15), np.ones(17), 0
    for car in range(len(states)):
        x, y, heading, speed, place = states[car]
        sideways, yaw_rate, wheel, nearest = 0.0, 0.0, 0.0, int(place)
        for _ in range(steps):
            cosine, sine = math.cos(heading), math.sin(heading)
            for ray in range(len(rays)):
                dx = rays[ray, 0] * cosine - rays[ray, 1] * sine
                dy = rays[ray, 0] * sine + rays[ray, 1] * cosine
                inputs[1 + ray] = math.sqrt(cast(x, y, dx, dy, range_m, walls, starts) / range_m)
            inputs[13], inputs[14] = speed / 70, yaw_rate / 2
            for unit in range(16):
                total = 0.0
                for index in range(15):
                    total += weights[car, 15 * unit + index] * inputs[index]
                hidden[1 + unit] = math.tanh(total)
            steering = pedal = 0.0
            for index in range(17):
                steering += weights[car, 240 + index] * hidden[index]
                pedal += weights[car, 257 + index] * hidden[index]
            steering, pedal = math.tanh(steering) / (1 + taper * inputs[13] ** 2), math.tanh(pedal)

            wheel += min(max(steering * lock - wheel, -rate * step_s), rate * step_s)
            rolling = max(abs(speed), 1.0)
            front = grip * math.tanh(front_k * (wheel - (sideways + axle * yaw_rate) / rolling))
            rear = grip * math.tanh(rear_k * (axle * yaw_rate - sideways) / rolling)
            forwards = pedal * (push if pedal > 0 else brake) - drag * speed**2 - front * wheel
            speed += step_s * (forwards + sideways * yaw_rate)
            sideways += step_s * (front + rear - speed * yaw_rate)
            yaw_rate += step_s * agility * axle * (front - rear)
            x += step_s * (speed * cosine - sideways * sine)
            y += step_s * (speed * sine + sideways * cosine)
            heading += step_s * yaw_rate
            driven += 1

            crashed = False
            for sign in (-1.0, 1.0):
                corner_x = x - sign * (length * cosine + width * sine) / 2
                corner_y = y - sign * (length * sine - width * cosine) / 2
                for dx, dy, side in ((cosine, sine, length), (sine, -cosine, width)):
                    crashed |= (
                        cast(corner_x, corner_y, sign * dx, sign * dy, side, walls, starts) < side
                    )
            if crashed:
                break
            here, ahead = route[nearest], route[(nearest + 1) % len(route)]
            if (ahead[0] - x) ** 2 + (ahead[1] - y) ** 2 < (here[0] - x) ** 2 + (here[1] - y) ** 2:
                nearest = (nearest + 1) % len(route)
        states[car, 4] = nearest
    return driven


def car_steps_per_second(job: Job, cars: int = 128, steps: int = 1500) -> float:
    car, route = job.driver.car, job.track.route
    range_m = car.rays[0].range_m
    corner = route.points.min(axis=0) - 2 * range_m
    ends = np.vstack([np.hstack([w.points[:-1], w.points[1:]]) for w in job.track.walls])
    ends -= np.tile(corner, 2)
    side = int((np.ptp(route.points, axis=0).max() + 4 * range_m) / CELL_M)
    y, x = np.divmod(np.arange(side * side), side) * np.array(CELL_M)
    tree = shapely.STRtree(shapely.linestrings(ends.reshape(-1, 2, 2)))
    cell, wall = tree.query(shapely.box(x, y, x + CELL_M, y + CELL_M), "intersects")
    cell_starts = np.searchsorted(cell, np.arange(side)[:, None] * side + np.arange(side + 1))

    starts = job.starts(cars)
    places = np.searchsorted(route.distances_m, starts.along_m) % len(route.points)
    states = np.column_stack([starts.poses - [*corner, 0], starts.speed_mps, places])
    angles = np.radians(car.rays[0].angles_deg)
    figures = (
        *(car.length_m, car.width_m, car.front_axle_m, car.mass_kg / car.inertia_kgm2),
        *(car.friction * GRAVITY / 2, car.front_stiffness_per_rad, car.rear_stiffness_per_rad),
        *(math.radians(car.lock_deg), math.radians(car.steering_rate_degps)),
        *(car.drive_mps2, car.brake_mps2, car.drag_kgpm / car.mass_kg),
        *(job.driver.driver.steering_taper, range_m, car.step_s),
    )
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    fixed = job.weights(cars), rays, tuple(map(float, figures)), ends[wall], cell_starts
    drive(states.copy(), *fixed, route.points - corner, 1)
    began = time.perf_counter()
    return drive(states, *fixed, route.points - corner, steps) / (time.perf_counter() - began)
