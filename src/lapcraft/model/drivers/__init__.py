"""Drivers: what turns sensor readings into steering and pedal."""
