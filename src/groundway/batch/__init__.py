"""One resumable runner for many items."""
