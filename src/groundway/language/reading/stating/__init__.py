"""What a text states, or takes for granted, as assertions."""
