"""The ways of travelling, named once for maps and tracks alike."""

from typing import Literal, get_args

from groundway.core.errors import InputError

# "lift" is a cable car or a chair lift. "other" is a sport that follows no mapped way, such as windsurfing.
Activity = Literal[
    "walking", "running", "hiking", "cycling", "driving", "bus", "train", "boat", "skiing", "lift", "flying", "other"
]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)


def checked_activity(name: str) -> Activity:
    for activity in ACTIVITIES:
        if activity == name.strip().lower():
            return activity
    raise InputError(f"Unknown activity {name!r}. Choose one of: {', '.join(ACTIVITIES)}.")
