"""The published method: the two-stage planner, told how the traveller moved around the gap."""

from dataclasses import dataclass

from groundway.maps.sources import Map
from groundway.models.chat import ChatModel
from groundway.planner.contexts import DEFAULT_CONTEXT, checked_context
from groundway.planner.two_stage import Journey, plan_route
from groundway.repair.method import Candidate, Gap, Recovery
from groundway.repair.methods.linear import joined
from groundway.repair.methods.motion import describe_gap
from groundway.repair.methods.nearby import too_long


@dataclass(frozen=True)
class TwoStage:
    model: ChatModel
    context: str = DEFAULT_CONTEXT
    seed: int = 0
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        checked_context(self.context)

    def __call__(self, gap: Gap, street_map: Map, /) -> Recovery:
        if reason := too_long(gap):
            return Recovery((), reason)
        route = plan_route(
            street_map, journey_of(gap), self.model, context=self.context, seed=self.seed, max_tokens=self.max_tokens
        )
        details = {**route.details, "plan": dict(route.checks)}
        if not len(route.points):
            return Recovery((), f"no way: {self.model.name} gave no usable coordinates", details)
        reason = f"drawn by {self.model.name} and not repaired"
        if route.steps and not route.checks["connected"]:
            reason += "; its roads don't join the ends of the gap"
        return Recovery((Candidate(*joined(gap, route.points), "model", streets=route.streets),), reason, details)


def journey_of(gap: Gap) -> Journey:
    return Journey(gap.start, gap.end, gap.activity, length_m=gap.length_m, notes=describe_gap(gap))
