"""What the two benchmarks share: records, resuming, models and reports."""

from groundway.batch.runner import Workers
from groundway.render.blocks import to_text

__all__ = ["Workers", "to_text"]
