"""What a repair did, in words and on a map."""
