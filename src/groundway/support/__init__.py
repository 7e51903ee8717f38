"""Files, HTTP and optional dependencies."""
