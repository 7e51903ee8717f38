"""Language models on real street maps, without making things up."""

__version__ = "0.1.0"
