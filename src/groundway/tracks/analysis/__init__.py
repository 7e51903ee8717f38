"""What a track shows: its activity, gaps and bad fixes."""
