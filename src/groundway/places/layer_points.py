TABLE_SUFFIXES = (".csv",)
VECTOR_SUFFIXES = (".geojson",)


def load_points(*a, **k):
    raise NotImplementedError
