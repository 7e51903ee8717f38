"""Fixes matched to a network."""
