"""What is simulated: tracks, cars, sensors, drivers and rules."""
