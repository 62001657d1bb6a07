"""Make AI drivers for racing cars."""
