"""Fitting drivers to a log, testing them on the road, and their folder."""
