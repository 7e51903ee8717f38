"""A sentence as parts, each read by one of the patterns."""
