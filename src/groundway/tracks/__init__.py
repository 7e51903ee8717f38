"""Tracks, their file formats and their gaps."""
