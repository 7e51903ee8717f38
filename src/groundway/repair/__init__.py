"""Fill, clean and match tracks."""
