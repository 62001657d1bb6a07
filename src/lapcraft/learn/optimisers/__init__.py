"""Optimisers, which propose genomes and are told their scores. They know nothing of cars."""
