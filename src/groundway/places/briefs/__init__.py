"""A place's brief: how it is computed, read and written."""
