"""Self-contained pages: maps, tables and charts."""
