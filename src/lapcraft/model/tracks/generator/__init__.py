"""Circuits made from a seed: an outline, details added to it, then a road along it."""

from lapcraft.model.tracks.generator.circuit import generate_track

__all__ = ["generate_track"]
