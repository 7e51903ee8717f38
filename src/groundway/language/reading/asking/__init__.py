"""What a question asks, as queries."""
