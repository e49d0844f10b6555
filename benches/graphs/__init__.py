"""Stored graphs: two real models beside ONNX Runtime, and a fused chain beside eager calls."""
