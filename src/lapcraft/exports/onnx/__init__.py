"""ONNX models: the exported class's own program, with its loops and branches taken out."""
