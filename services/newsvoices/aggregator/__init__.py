"""Writes each outcome to the store, once."""
