"""Alembic's scripts. Each revision is one format of the store, numbered from 1."""
