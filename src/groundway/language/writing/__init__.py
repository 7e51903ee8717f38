"""Findings to sentences."""
