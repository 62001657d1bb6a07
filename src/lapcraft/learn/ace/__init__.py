"""Teaching `ace`: its reflexes once, on generated tracks, and its notes on each track."""
