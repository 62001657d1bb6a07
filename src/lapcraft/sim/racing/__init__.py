"""Races: who is entered, driving them from a start, and the results."""
