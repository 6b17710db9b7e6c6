"""Decides which candidates are authors, of the article and of each post."""
