"""The standard job on pymunk, written as a capable user would write it.

Pymunk does the rays, the body against the walls and the integration. All that can be done for the
whole population at once (network, tyres, progress) is done in NumPy. The walls are the same ones.
"""

import time

import numpy as np
import pymunk

from benchmarks.standard_job import Job
from lapcraft.model.cars.bicycle import GRAVITY

WALL, CAR = 1, 2


def car_steps_per_second(job: Job, cars: int = 128, steps: int = 60) -> float:
    car, route = job.driver.car, job.track.route
    rays, range_m = np.radians(car.rays[0].angles_deg), car.rays[0].range_m
    space = pymunk.Space()
    for wall in job.track.walls:
        for a, b in zip(wall.points[:-1].tolist(), wall.points[1:].tolist(), strict=True):
            segment = pymunk.Segment(space.static_body, a, b, 0)
            segment.filter = pymunk.ShapeFilter(categories=WALL)
            space.add(segment)
    starts = job.starts(cars)
    bodies = []
    for (x, y, heading), speed in zip(starts.poses, starts.speed_mps, strict=True):
        body = pymunk.Body(car.mass_kg, car.inertia_kgm2)
        body.position, body.angle = (x, y), heading
        body.velocity = speed * np.cos(heading), speed * np.sin(heading)
        box = pymunk.Poly.create_box(body, (car.length_m, car.width_m))
        box.filter, box.collision_type = pymunk.ShapeFilter(categories=CAR, mask=WALL), CAR
        space.add(body, box)
        bodies.append(body)
    crashed: set[pymunk.Body] = set()
    space.on_collision(CAR, None, begin=lambda arbiter, *_: crashed.add(arbiter.bodies[0]))

    weights = job.weights(cars)
    hidden_weights = weights[:, : 16 * 15].reshape(cars, 16, 15)
    output_weights = weights[:, 16 * 15 :].reshape(cars, 2, 17)
    walls_only, query = pymunk.ShapeFilter(mask=WALL), space.segment_query_first
    wheel = np.zeros(cars)
    nearest = np.searchsorted(route.distances_m, starts.along_m)
    driven, began = 0, time.perf_counter()
    for _ in range(steps):
        state = np.array([(*b.position, b.angle, *b.velocity, b.angular_velocity) for b in bodies])
        points, heading, velocity, yaw_rate = state[:, :2], state[:, 2], state[:, 3:5], state[:, 5]
        angles = heading[:, None] + rays
        ends = points[:, None] + range_m * np.stack([np.cos(angles), np.sin(angles)], axis=2)
        shares = np.ones((cars, len(rays)))
        for index, (start, fan) in enumerate(zip(points.tolist(), ends.tolist(), strict=True)):
            if bodies[index] not in crashed:
                hits = [query(start, end, 0, walls_only) for end in fan]
                shares[index] = [hit.alpha if hit else 1.0 for hit in hits]
                driven += 1

        cosine, sine = np.cos(heading), np.sin(heading)
        speed = velocity[:, 0] * cosine + velocity[:, 1] * sine
        sideways = velocity[:, 1] * cosine - velocity[:, 0] * sine
        inputs = np.column_stack([np.ones(cars), np.sqrt(shares), speed / 70, yaw_rate / 2])
        hidden = np.tanh(np.einsum("cui,ci->cu", hidden_weights, inputs))
        sums = output_weights[:, :, 0] + np.einsum("cuh,ch->cu", output_weights[:, :, 1:], hidden)
        steering, pedal = np.tanh(sums).T
        steering = steering / (1 + job.driver.driver.steering_taper * (speed / 70) ** 2)

        most = np.radians(car.steering_rate_degps) * car.step_s
        wheel += np.clip(steering * np.radians(car.lock_deg) - wheel, -most, most)
        rolling, grip = np.maximum(np.abs(speed), 1.0), car.friction * GRAVITY * car.mass_kg / 2
        front_slip = wheel - (sideways + car.front_axle_m * yaw_rate) / rolling
        rear_slip = (car.rear_axle_m * yaw_rate - sideways) / rolling
        front = grip * np.tanh(car.front_stiffness_per_rad * front_slip)
        rear = grip * np.tanh(car.rear_stiffness_per_rad * rear_slip)
        push = car.mass_kg * pedal * np.where(pedal > 0, car.drive_mps2, car.brake_mps2)
        ahead, left = push - car.drag_kgpm * speed**2 - front * np.sin(wheel), front + rear
        forces = np.column_stack([ahead * cosine - left * sine, ahead * sine + left * cosine])
        torques = front * car.front_axle_m - rear * car.rear_axle_m
        for body, force, torque in zip(bodies, forces.tolist(), torques.tolist(), strict=True):
            body.force, body.torque = force, torque
        space.step(car.step_s)

        near = nearest[:, None] + np.arange(-2, 3)
        gaps = route.points[near % len(route.points)] - points[:, None]
        nearest += (gaps**2).sum(axis=2).argmin(axis=1) - 2
    return driven / (time.perf_counter() - began)
