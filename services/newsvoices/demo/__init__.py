"""Invented outlets for the demo: their articles, and a server for their pages and feeds."""

NOTICE = "This is the demo. Its outlets, people and events are invented."
