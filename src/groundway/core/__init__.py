"""Errors, geometry, files and text, HTTP, the cache and progress."""

VERSION = "0.1.0"
