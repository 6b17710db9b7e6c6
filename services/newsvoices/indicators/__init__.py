"""The one query layer, for the command line, Python, REST and the dashboard."""
