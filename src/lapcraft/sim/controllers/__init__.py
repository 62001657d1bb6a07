"""Drivers from outside that run in this process: Python functions and ONNX models."""
