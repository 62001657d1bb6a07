"""Driving logs: reading them, and finding what their columns mean."""
