"""Chat back ends, presets and the reply cache."""
