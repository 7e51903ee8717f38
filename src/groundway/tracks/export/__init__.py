"""Tracks written in a format other than their own."""
