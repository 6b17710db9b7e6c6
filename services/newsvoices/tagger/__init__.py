"""Finds who is quoted in a text, and their gender."""
