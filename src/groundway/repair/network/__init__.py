"""The default method: candidate paths on the network, ranked by what the rest of the track says."""
