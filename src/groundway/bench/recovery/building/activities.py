"""A recording's activity: by keyword, then by a model, then by speed."""

import numpy as np
from pydantic import BaseModel

from groundway.bench.recovery.building.recordings import Found
from groundway.core.geo.activities import ACTIVITIES, Activity
from groundway.core.geo.sphere import steps_m
from groundway.models.asking import Asker, object_schema
from groundway.models.chat import ChatModel, Message
from groundway.repair.method import Fixes
from groundway.tracks.analysis.activity import activity_named, infer_activity
from groundway.tracks.track import Track

# The paper's activities, in which running is walking.
_ACTIVITIES = [each for each in ACTIVITIES if each not in ("running", "skiing", "lift", "other")]
_SCHEMA = object_schema(activity={"type": "string", "enum": _ACTIVITIES})


class _Answer(BaseModel):
    activity: Activity


def label_activity(found: Found, fixes: Fixes, model: ChatModel | None) -> tuple[Activity, str]:
    """The activity, and which of "keyword", "model", "speed" and "default" gave it."""
    activity, source = _label(found, fixes, model)
    return "walking" if activity == "running" else activity, source


def _label(found: Found, fixes: Fixes, model: ChatModel | None) -> tuple[Activity, str]:
    if activity := activity_named(found.sport) or activity_named(found.title):
        return activity, "keyword"
    if model and found.title and (activity := _ask(model, found.title, fixes)):
        return activity, "model"
    unknown, count = np.full(len(fixes.lat), np.nan), len(fixes.lat)
    track = Track(fixes.lat, fixes.lon, fixes.time_s, unknown, unknown, np.zeros(count, int), np.zeros(count, bool))
    return infer_activity(track)


def _ask(model: ChatModel, title: str, fixes: Fixes) -> Activity | None:
    asker, seconds = Asker(model), float(fixes.time_s[-1] - fixes.time_s[0])
    speed_kmh = 3.6 * float(steps_m(fixes.lat, fixes.lon).sum()) / seconds if seconds > 0 else None
    question = asker.prompt(__package__, "activity", activities=_ACTIVITIES, title=title, speed_kmh=speed_kmh)
    answer = asker.ask([Message("user", question)], _Answer, _SCHEMA, room_tokens=30)
    return answer.activity if answer else None
