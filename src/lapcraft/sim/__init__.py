"""The engine, and the races that run on it."""
