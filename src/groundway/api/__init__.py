"""The public functions, which every front end calls."""
