"""Catchments and briefs."""
