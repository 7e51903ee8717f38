"""Words to queries, assertions and wishes, and findings to words."""
