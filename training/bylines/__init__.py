"""Trains the byline ranker."""
