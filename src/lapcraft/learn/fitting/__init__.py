"""Fitting a car to a log of time, pose and controls from a game."""
