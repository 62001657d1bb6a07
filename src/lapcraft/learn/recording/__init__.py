"""Logging a driver, or the scripted teacher."""
