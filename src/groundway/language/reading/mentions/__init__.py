"""The places that a sentence speaks of, each with its conditions and the words about it that were not read."""
