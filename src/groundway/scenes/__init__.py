"""Street scenes: a vision model answers questions about geotagged photos, and the answers become a layer."""
