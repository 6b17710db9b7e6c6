"""Trains the classifier of post authors, with labels or without."""
