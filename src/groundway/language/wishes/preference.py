"""What someone wants of a route, as a value that can be shown, edited and saved."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, get_args

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, write_atomically
from groundway.core.geo.activities import Activity
from groundway.core.text import plain_name, read_text
from groundway.language.wishes.figures import Extent
from groundway.places.along_ways.features import feature

DEFAULT_MAX_DETOUR = 1.3
LARGEST_DETOUR = 5.0
MOST_NAMES = 8
_LARGEST_FILE_BYTES = 100_000
Stance = Literal["seek", "avoid", "exclude"]
STANCES: tuple[Stance, ...] = get_args(Stance)  # from the mildest
_LISTS = (*STANCES, "via", "not_via")


@dataclass(frozen=True, kw_only=True)
class Preference:
    """What someone wants of a route.

    Attributes:
        seek: Features to have more of: a name such as "cafes" or "lit", a kind of place's id such as "library", or
            an OSM tag such as "shop=tea".
        avoid: Features to have less of.
        exclude: Features never to use.
        via: Places, streets or "LAT,LON" to go by.
        not_via: Streets never to use.
        max_detour: The longest route allowed, as a multiple of the shortest.

    Example:
        gw.route(city, start, end, prefer=gw.Preference(seek=["cafes"], exclude=["steps"]))
    """

    format_version: int = field(default=1, repr=False)
    seek: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    not_via: tuple[str, ...] = ()
    max_detour: float = DEFAULT_MAX_DETOUR

    def __post_init__(self) -> None:
        if str(self.format_version) != "1":
            raise InputError(f"The preference has format version {self.format_version!r}, not 1. Upgrade groundway.")
        object.__setattr__(self, "format_version", 1)
        for name in _LISTS:
            object.__setattr__(self, name, _distinct_texts(name, getattr(self, name)))
        _check_features([*self.seek, *self.avoid, *self.exclude])
        if len(self.via) + len(self.not_via) > MOST_NAMES:
            raise LimitError(f"A preference may name {MOST_NAMES} places and streets at most. Split the route.")
        detour = self.max_detour
        if isinstance(detour, bool) or not isinstance(detour, int | float) or not 1 <= detour <= LARGEST_DETOUR:
            raise InputError(
                f"The detour {detour!r} can't be used. Give a number from 1 to {LARGEST_DETOUR:g}: 1.3 is 30% longer."
            )

    def __str__(self) -> str:
        parts = [f"{key.replace('_', ' ')}: {', '.join(getattr(self, key))}" for key in _LISTS if getattr(self, key)]
        return "; ".join([*parts, f"max detour: {self.max_detour:g}"])

    @property
    def stances(self) -> dict[str, Stance]:
        """Each feature, and the list that it is in."""
        return {name: stance for stance in STANCES for name in getattr(self, stance)}

    @classmethod
    def of(cls, stances: Mapping[str, str], via: Iterable[str], not_via: Iterable[str], detour: float) -> "Preference":
        """Internal: from each feature's stance."""
        seek, avoid, exclude = (tuple(name for name in stances if stances[name] == stance) for stance in STANCES)
        return cls(seek=seek, avoid=avoid, exclude=exclude, via=tuple(via), not_via=tuple(not_via), max_detour=detour)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {name: list(getattr(self, name)) for name in _LISTS}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preference":
        known = [each.name for each in fields(cls)]
        for key in saved:
            if key not in known:
                raise InputError(f"A preference has no field {key!r}. Its fields are: {', '.join(known)}.")
        return cls(**{key: value for key, value in saved.items() if value is not None})

    @classmethod
    def read(cls, path: PathLike) -> "Preference":
        """From a JSON file, as `write` saves it."""
        text = read_text(path, "preference", max_bytes=_LARGEST_FILE_BYTES)
        try:
            saved = json.loads(text, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The preference {path} is not JSON: {error}. Mend it.") from error
        if not isinstance(saved, dict):
            raise InputError(f"The preference {path} is not a JSON object. Edit one that was saved with a route.")
        return cls.from_dict(saved)

    def write(self, path: PathLike) -> None:
        write_atomically(path, json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps the last of two equal keys, which could lose an exclusion."""
    values = dict(pairs)
    if len(values) < len(pairs):
        raise InputError("The preference gives a field twice. Join the two lists.")
    return values


def _distinct_texts(field: str, values: object) -> tuple[str, ...]:
    if not isinstance(values, list | tuple) or not all(isinstance(text, str) and text.strip() for text in values):
        raise InputError(f'The preference\'s {field} is {values!r}. Give a list of names, such as ["cafes"].')
    plain = (plain_name(text).replace(" ", "_") if field in STANCES and "=" not in text else text for text in values)
    return tuple(dict.fromkeys(text.strip() for text in plain))


def _check_features(names: list[str]) -> None:
    for name in names:
        feature(name)
        if names.count(name) > 1:
            raise InputError(f"{name!r} is in more than one of seek, avoid and exclude. Keep it in one.")


@dataclass(frozen=True)
class Reading:
    """A wish as it was understood. `reader` is "vocabulary", "preset", "given" or a model's name."""

    preference: Preference
    reader: str
    unknown_words: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    activity: Activity | None = None
    extent: Extent | None = None
    prompt_sha256: str | None = None


PRESETS: dict[str, tuple[Preference, Activity]] = {
    "urban-foodie": (Preference(seek=("food", "markets")), "walking"),
    "first-time-tourist": (Preference(seek=("sights", "markets", "pedestrian", "variety")), "walking"),
    "waterfront-cyclist": (Preference(seek=("water", "cycle_lanes"), avoid=("main_roads",)), "cycling"),
}
