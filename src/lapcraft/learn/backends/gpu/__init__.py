"""Rollouts on an NVIDIA GPU, a thread to a car.

The kernel is the engine's own source, translated for one lane and printed as CUDA Python.
"""
