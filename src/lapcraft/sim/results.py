"""What came of each car's run in a race."""

STATE_NAMES = ("", "accelerating", "braking", "reversing", "idle")
