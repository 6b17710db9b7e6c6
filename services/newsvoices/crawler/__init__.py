"""Follows feeds, fetches pages politely, and imports what users already have."""
