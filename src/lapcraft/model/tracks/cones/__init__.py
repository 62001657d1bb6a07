"""The road that Formula Student cones mark out, whatever file they came from."""
