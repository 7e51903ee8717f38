"""Queries and assertions, answered and verified. Nothing here knows English."""
