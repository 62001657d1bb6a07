"""Drivers as source code, ONNX models and pages."""
