"""The article's text."""
