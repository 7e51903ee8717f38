"""A look at a table, for a front end that asks how to read it."""

from groundway.tracks.tables.preview import TablePreview, preview_table

__all__ = ["TablePreview", "preview_table"]
