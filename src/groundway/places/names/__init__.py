"""From a name to a position, and back."""
