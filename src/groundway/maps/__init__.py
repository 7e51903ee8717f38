"""Map sources, the compiled store, networks and search."""
