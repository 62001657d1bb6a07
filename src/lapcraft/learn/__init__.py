"""Making drivers and judging them: by evolution, by imitation, and on a fitted car."""
