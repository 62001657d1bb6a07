"""Evolution: genes, the trials that score them, and the loop over generations."""
