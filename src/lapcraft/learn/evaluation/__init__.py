"""Drivers × tracks × seeds: independent jobs, and the table that is made of their results."""
