"""Plan routes by preference."""
