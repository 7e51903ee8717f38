"""From an OSM file to a compiled store."""
