"""Your own optimiser on Lapcraft's problem: the cross-entropy method."""

import numpy as np

import lapcraft as lc

GENERATIONS, POPULATION, ELITE = 30, 64, 8

track = lc.load_track("parkland")
problem = lc.Problem(track=track, seed=1)
random = np.random.default_rng(1)
centre, spread = np.zeros(problem.size), np.full(problem.size, 0.5)

for generation in range(GENERATIONS):
    genomes = centre + spread * random.standard_normal((POPULATION, problem.size))
    scores = problem.evaluate(genomes, generation)
    elite = genomes[np.argsort(scores)[-ELITE:]]
    centre, spread = elite.mean(axis=0), 0.8 * spread + 0.2 * elite.std(axis=0)
    if generation % 5 == 0:
        print(f"generation {generation}: mean score {scores.mean():.1f}")

[result] = lc.race(problem.driver(centre), track=track, laps=1)
print(result)
