"""Maps from Overpass and Geofabrik."""
