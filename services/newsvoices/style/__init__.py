"""Attribution by writing style: a research tool, run on request, that feeds no indicator."""
