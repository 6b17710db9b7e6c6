"""ONNX sessions, model manifests and the shipped models."""
