"""What someone wants of a route, as a value that can be shown, edited and saved."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from groundway.core.errors import InputError, LimitError
from groundway.core.files import PathLike, readable_file, write_atomically
from groundway.core.geo.activities import Activity
from groundway.language.wishes.features import FEATURES

FORMAT_VERSION = 1
DEFAULT_MAX_DETOUR = 1.3
LARGEST_DETOUR = 5.0
MOST_NAMES = 8
_LARGEST_FILE_BYTES = 100_000
_FEATURE_LISTS = ("seek", "avoid", "exclude")
_LISTS = (*_FEATURE_LISTS, "via", "not_via")


@dataclass(frozen=True, kw_only=True)
class Preference:
    """`seek` and `avoid` are soft, `exclude` is hard; all three hold the names of features, such as "cafes".

    `via` names places or streets to go by, and `not_via` streets never to use.
    `max_detour` is the longest route allowed, as a multiple of the shortest.
    """

    seek: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    not_via: tuple[str, ...] = ()
    max_detour: float = DEFAULT_MAX_DETOUR

    def __post_init__(self) -> None:
        for field in _LISTS:
            object.__setattr__(self, field, _distinct_texts(field, getattr(self, field)))
        _check_features([*self.seek, *self.avoid, *self.exclude])
        if len(self.via) + len(self.not_via) > MOST_NAMES:
            raise LimitError(f"A preference may name {MOST_NAMES} places and streets at most. Split the route.")
        detour = self.max_detour
        if isinstance(detour, bool) or not isinstance(detour, int | float) or not 1 <= detour <= LARGEST_DETOUR:
            raise InputError(
                f"The detour {detour!r} can't be used. Give a number from 1 to {LARGEST_DETOUR:g}: 1.3 is 30% longer."
            )

    def __str__(self) -> str:
        parts = [
            f"{field.replace('_', ' ')}: {', '.join(getattr(self, field))}" for field in _LISTS if getattr(self, field)
        ]
        return "; ".join([*parts, f"max detour: {self.max_detour:g}"])

    def to_dict(self) -> dict[str, Any]:
        lists = {field: list(getattr(self, field)) for field in _LISTS}
        return {"format_version": FORMAT_VERSION, **lists, "max_detour": self.max_detour}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preference":
        values = dict(saved)
        version = values.pop("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(f"The preference has format version {version!r}, not {FORMAT_VERSION}. Upgrade groundway.")
        known = [field.name for field in fields(cls)]
        for key in values:
            if key not in known:
                raise InputError(f"A preference has no field {key!r}. Its fields are: {', '.join(known)}.")
        return cls(**{key: value for key, value in values.items() if value is not None})

    @classmethod
    def read(cls, path: PathLike) -> "Preference":
        """From a JSON file, as `write` saves it."""
        path = readable_file(path, "preference")
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise LimitError(f"{path} is too large to be a preference. Write one with --save-preference.")
        try:
            saved = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The preference {path} is not JSON: {error}. Mend it, or save it as UTF-8.") from error
        if not isinstance(saved, dict):
            raise InputError(f"The preference {path} is not a JSON object. Write one with --save-preference.")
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
    return tuple(dict.fromkeys(text.strip() for text in values))


def _check_features(names: list[str]) -> None:
    for name in names:
        if name not in FEATURES:
            raise InputError(f"A route can't be planned by {name!r}. Choose from: {', '.join(FEATURES)}.")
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
    prompt_sha256: str | None = None


PRESETS: dict[str, tuple[Preference, Activity]] = {
    "urban-foodie": (Preference(seek=("food", "markets")), "walking"),
    "first-time-tourist": (Preference(seek=("sights", "markets", "pedestrian", "variety")), "walking"),
    "waterfront-cyclist": (Preference(seek=("water", "cycle_lanes"), avoid=("main_roads",)), "cycling"),
}
