"""Translates the engine's own compiled functions, for one car, into a program for any language.

It runs their source on what is known of a driver, and writes down only what is not. So a branch
that the driver never takes is left out, while functions, loops and names stay as they were written.
"""
