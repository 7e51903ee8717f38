"""The `network` method's numbers before any fitting: common sense, which the fit is pulled back towards."""

from groundway.repair.network.parameters import Parameters

GROUPS = ("car", "bus", "bicycle", "foot")

# By the metre or, for turns, in metres of detour. A tuple has a value for each group; a number is for all.
_WEIGHTS = {
    "on_motorway": (0.55, 0.65, 3, 4),
    "on_trunk": (0.6, 0.65, 1.3, 1.4),
    "on_primary": (0.7, 0.7, 1, 1.1),
    "on_secondary": (0.75, 0.75, 0.95, 1.05),
    "on_tertiary": (0.85, 0.85, 0.9, 1),
    "on_unclassified": (1.05, 1.1, 0.95, 1),
    "on_residential": (1.15, 1.3, 1, 1),
    "on_living_street": (1.6, 2, 1.1, 1),
    "on_road": 1,
    "on_service": (1.8, 1.8, 1.3, 1.2),
    "on_busway": (1, 0.6, 1.3, 1.5),
    "on_track": (2, 3, 1.2, 1),
    "on_pedestrian": (2, 2, 1.2, 0.9),
    "on_cycleway": (3, 3, 0.8, 1),
    "on_path": (3, 3, 1.2, 0.95),
    "on_footway": (3, 3, 1.3, 0.95),
    "on_steps": (9, 9, 5, 1.4),
    "on_other": 2,
    "on_unbuilt": 1.5,
    "on_rail": 1,
    "on_ferry": 1.5,
    "offered": 0.2,
    "crossed": 0.4,
    "retraced": (0.6, 0.4, 0.6, 0.6),
    "retraced_back": (0.7, 0.6, 0.6, 0.6),
    "wrong_way": (3, 3, 0.5, 0.2),
    "closed": (1, 1, 0.3, 0.6),
    "minor_service": 0.5,
    "two_way": 0.05,
    "short_way": 0.2,
    "curving": 0.1,
    "unpaced": 0.3,
    "too_slow": (1, 1, 0.5, 0.1),
    "forced_turn": 10,
    "turn_off": (25, 25, 20, 12),
    "junction": (2, 2, 1, 1),
    "bend": (10, 10, 8, 4),
    "turn": (35, 45, 25, 12),
    "sharp_turn": (60, 60, 30, 15),
    "u_turn": (250, 300, 150, 100),
    "banned_turn": (150, 100, 20, 40),
    "other_way": (8, 8, 5, 3),
    "other_street": (10, 10, 8, 5),
    "other_class": 5,
    "end_distance": 1,
    "end_heading": (2, 2, 1.5, 1),
    "lead": 0.6,
    "too_long": (0.4, 0.4, 0.8, 1),
    "too_short": (0.15, 0.15, 0.5, 0.7),
    "odometer": 1.5,
    "free": (5, 5, 4, 2.5),
    "free_length": (2, 2, 1.8, 1.4),
    "free_heading": 1.5,
    "crossing": 1,
    "crossing_length": 0.7,
    "crossing_heading": 1.5,
    "crossing_back": (1.5, 1.5, 0.5, 0.2),
}
# Set by trying a few values of each on the best path of every case; the score is flat around them.
_SHAPE = {
    "rounding_m": 7.0,
    "rounding_per_step": 0.25,
    "rounding_cap_m": 4.0,
    "drift_m": 4.0,
    "drift_fade_m": 300.0,
    "side_m": 2.5,
    "side_fade_m": 1500.0,
    "noise_m": 2.5,
    "cap_m": 25.0,
}


def priors():
    weights = {
        group: {name: float(value[place] if isinstance(value, tuple) else value) for name, value in _WEIGHTS.items()}
        for place, group in enumerate(GROUPS)
    }
    return Parameters(weights, _SHAPE, {}, 1.5)
