"""Learning: genes, the problem that they are scored on, and optimisers."""
