"""Fill gaps in tracks."""
