"""Networks, snapping, search and matching."""
