"""Live cars on the real engine, and what all the rooms that show them share."""
