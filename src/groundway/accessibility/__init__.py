"""Who can walk to what, across a city."""
