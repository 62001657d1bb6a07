"""Training, racing and the run folder."""
