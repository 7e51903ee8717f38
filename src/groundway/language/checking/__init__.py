"""Check what a text states, and what a question takes for granted, against a place's facts."""
