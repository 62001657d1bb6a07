"""Cars: a body, a dynamics model and sensors."""
