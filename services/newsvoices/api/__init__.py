"""The REST API and the dashboard, on the query layer."""
