"""Check text against a brief."""
