"""Fitting drivers to a log and testing them on the road. `imitate.py` calls the rest in order."""
