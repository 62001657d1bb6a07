"""The Meddle room, where a driver is changed by hand while it drives."""
