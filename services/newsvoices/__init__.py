"""Measures whose voices are heard in the news."""

__version__ = "0.1.0"
