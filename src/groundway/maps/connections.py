"""How edges connect for one traveller: barriers part them, and some lead nowhere.

Edge `e` has two arcs: `2 * e` runs along its way and `2 * e + 1` against it, so `arc ^ 1` is the way back.
"""

import numpy as np

from groundway.core.geo.arrays import Bools, Floats, Ints
from groundway.core.geo.graphs import Links, cheapest, pieces
from groundway.maps.access import Profile, forward_bit

ISLAND_M = 2000  # a cut-off piece with less way than this is a yard, a park or a slip in the map, not a place
_ISLAND_SHARE = 0.25  # of the largest piece, which counts only on a tiny map


def arc_flags(bits: Ints, profile: Profile) -> Bools:
    """For each arc, a profile's flag in a column that has a forward and a backward bit for each edge."""
    flags = np.empty(2 * len(bits), bool)
    flags[::2], flags[1::2] = bits & forward_bit(profile), bits & 2 * forward_bit(profile)
    return flags


def arc_ends(starts: Ints) -> Ints:
    return starts.reshape(-1, 2)[:, ::-1].ravel()


def parted(starts: Ints, apart: Bools) -> Ints:
    """Each arc's first node, with a new node for each arc that is set `apart` from the others there."""
    starts = starts.copy()
    starts[apart] = starts.max(initial=0) + 1 + np.arange(np.count_nonzero(apart))
    return starts


def mainland(starts: Ints, length_m: Floats, legal: Bools, island_m: float = ISLAND_M) -> tuple[Bools, Bools]:
    """For each edge, whether it leads to a large connected piece, and whether one leads to it."""
    ends, size = arc_ends(starts), int(starts.max(initial=0)) + 1
    piece = pieces(starts[legal], ends[legal], size, both_ways=True)
    inner = (legal[::2] | legal[1::2]) & (piece[starts[::2]] == piece[ends[::2]])
    piece_m = np.bincount(piece[starts[::2]], length_m * inner, minlength=size)
    large = (piece_m >= min(island_m, _ISLAND_SHARE * piece_m.max()))[piece]
    leads_out = legal & _reached(large, ends[legal], starts[legal])[ends]
    led_to = legal & _reached(large, starts[legal], ends[legal])[starts]
    return leads_out[::2] | leads_out[1::2], led_to[::2] | led_to[1::2]


def _reached(origins: Bools, tails: Ints, heads: Ints) -> Bools:
    onward = ~origins[heads]
    tails, heads = tails[onward], heads[onward]
    first = heads[origins[tails]]
    if not len(first):
        return origins
    graph = Links.between(tails, heads, np.ones(len(tails)), len(origins))
    return origins | np.isfinite(cheapest(graph, Links.to_each(first)).cost)
