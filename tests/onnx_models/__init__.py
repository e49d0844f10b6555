"""ONNX import and export, against ONNX's own cases, its checker and ONNX Runtime."""
