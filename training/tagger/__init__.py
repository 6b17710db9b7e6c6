"""Trains, distils and exports the tagger."""
