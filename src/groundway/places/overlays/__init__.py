"""Population and the user's own layers, summed over an area."""
