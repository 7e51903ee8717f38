"""What lies within a walk of a point."""
