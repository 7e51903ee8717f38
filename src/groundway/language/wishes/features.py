"""Moved to `places.along_ways.features`."""

from groundway.places.along_ways.features import FEATURES

__all__ = ["FEATURES"]
