"""What someone wants of a route, and how it is read from words."""
