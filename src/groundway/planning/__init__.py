"""Candidate paths, road slices and plan checks."""
