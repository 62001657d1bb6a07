"""What can drive a car in place of the engine: a function, an ONNX model or a web service."""
