"""Accuracy and speed beside the peers."""
