"""Distances, bearings, boxes and a local plane."""
