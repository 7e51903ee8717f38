"""Many files at once, resumably."""
