"""The HTTP routes: parse, call the library in a lane, return."""
