"""The search for the routes that best meet a preference."""
