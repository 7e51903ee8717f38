"""Fit the `network` method's numbers, and measure it on regions that each fit has not seen.

python benchmarks/fit_network.py ../shared/data/tracks [--write] [--ablate]
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from unittest import mock

import numpy as np
from network_priors import GROUPS, priors
from scipy.optimize import minimize

from groundway.bench.recovery.cases import read_cases
from groundway.bench.recovery.metrics import score
from groundway.core.kernels import compile_kernels
from groundway.maps.sources import open_map
from groundway.repair.network.drawing import drawn
from groundway.repair.network.evidence import StreetEvidence, anchor_terms, length_terms, scale_m
from groundway.repair.network.gap_layout import GapLayout
from groundway.repair.network.method import find_options
from groundway.repair.network.options import Neighbourhood, history_options
from groundway.repair.network.parameters import GROUP_OF, PARAMETERS_FILE
from groundway.repair.network.ranking import confidence, doubts_about, rank
from groundway.repair.network.retracing import retraced_shares, trails_within

FOLDS = 5
PRIORS = priors()
NAMES = list(PRIORS.weights["car"])
# Each weight is its prior times e to the power of: its own change, one for all costs by the metre, and one for all.
BY_THE_METRE = np.array(
    [name.startswith(("on_", "offered", "crossed", "retraced", "crossing_length")) for name in NAMES]
)
CHANGES = np.vstack([np.eye(len(NAMES)), BY_THE_METRE, np.ones(len(NAMES))])
# The pull of each change towards zero. Road classes are held tightly: only one city has cars on tagged roads.
PULLS = np.array([12.0 if name.startswith(("on_", "crossed", "unpaced")) else 1.0 for name in NAMES] + [0.5, 0.3])
SHARED_PULL, GROUP_PULL = 2.5, 12.0
POT_PER_UNIT = 4.0  # an option this much worse than the best counts e times less as a right answer


@dataclass
class Example:
    case: object
    fold: int
    layout: GapLayout
    street_map: object
    truth: np.ndarray  # lat, lon
    terms: np.ndarray = None  # of each option in the pool
    pots: np.ndarray = None

    @property
    def group(self):
        return GROUP_OF[self.layout.gap.activity]

    def options(self, weights, **limits):
        return find_options(self.layout, self.street_map, self.layout.gap.activity, weights, **limits)[0]

    def pot(self, option, shape):
        line = np.column_stack(self.layout.frame.to_lat_lon(drawn(self.layout, option, shape))) if option else None
        return score(self.truth, line)["dense_pot"]


def load_examples(root):
    """Whole regions go to one fold, the largest first, each to the emptiest."""
    cases, sizes, fold_of = read_cases(root), [0] * FOLDS, {}
    for region, size in Counter(case.region for case in cases).most_common():
        fold_of[region] = int(np.argmin(sizes))
        sizes[fold_of[region]] += size
    maps = {path: open_map(path) for path in {case.map_path for case in cases}}
    examples = []
    for case in cases:
        gap, truth = case.split_trace()
        points = np.column_stack([truth.lat, truth.lon])
        examples.append(Example(case, fold_of[case.region], GapLayout.of(gap), maps[case.map_path], points))
    return examples


def fill_pool(example):
    """Options under the priors and variations of them, so that no pool depends on any fit, and the true path."""
    weights, shape = PRIORS.weights[example.group], PRIORS.shape
    straighter = weights | {name: 4 * weights[name] for name in ("turn", "turn_off", "bend", "too_short", "too_long")}
    flatter = {name: value**0.4 if name.startswith("on_") else value * 0.4 for name, value in weights.items()}
    options = example.options(straighter, count=14, slack=16) + example.options(flatter, count=12, slack=10)
    options += true_path(example, weights)
    options = list({(option.kind, option.xy.tobytes()): option for option in options}.values())
    terms = [terms_of(option, example.layout) for option in options]
    example.terms = np.array([[found.get(name, 0.0) for name in NAMES] for found in terms]).reshape(-1, len(NAMES))
    example.pots = np.array([example.pot(option, shape) for option in options])


def true_path(example, weights):
    """The path that follows the hidden points, with the evidence that the method would have had for it."""
    layout = example.layout
    box = layout.box(layout.margin_m())
    near = Neighbourhood(layout, example.street_map.store, box, layout.margin_m(), layout.gap.activity)
    if not all(side.states for side in near.ends):
        return []
    trails = trails_within(layout, box)
    streets = near.evidence(trails, history_options(layout, trails, weights))
    followed = retraced_shares(near.vertices, [layout.frame.to_xy(*example.truth.T)])
    guided = mock.Mock(costs=lambda _: ((5.1 - 5 * followed) / 100 * scale_m(layout), streets.costs(weights)[1] / 2))
    return [replace(option, streets=streets) for option in near.options(guided, weights, count=1, slack=0)]


def terms_of(option, layout):
    """What an option's cost is made of. Costs are linear in the weights, so a term is the cost of its weight alone."""
    if not option.path:
        return option.terms
    path, (per_m, per_turn) = option.path, costs_by_term(option.streets)
    turns = path.network.turns
    taken = [turns.offsets[a] + turns.to_arc[turns.offsets[a] :][:64].tolist().index(b) for a, b in pairwise(path.arcs)]
    along = (per_m[:, path.arcs] @ path.metres + per_turn[:, taken].sum(axis=1)) / scale_m(layout)
    terms = Counter(dict(zip(NAMES, along, strict=True)))
    for side, anchor in option.anchors:
        terms.update({name: values[anchor] for name, values in anchor_terms(side).items()})
    terms.update(length_terms(layout, option.length_m))
    return terms


@lru_cache(maxsize=4)
def costs_by_term(streets: StreetEvidence):
    costs = [streets.costs({other: float(other == name) for other in NAMES}) for name in NAMES]
    return [np.array(part) for part in zip(*costs, strict=True)]


def fit_weights(examples):
    """Maximise the chance of picking an option near the best. Groups share one change, and each adds its own."""
    examples = [example for example in examples if len(example.pots) > 1]
    terms = np.vstack([example.terms for example in examples])
    counts = [len(example.pots) for example in examples]
    starts = np.cumsum([0, *counts[:-1]])
    group = np.repeat([GROUPS.index(example.group) for example in examples], counts)
    credit = np.concatenate([(example.pots - example.pots.max()) / POT_PER_UNIT for example in examples])
    prior = np.array([[PRIORS.weights[name][term] for term in NAMES] for name in GROUPS])
    pull = np.array([SHARED_PULL] + [GROUP_PULL] * len(GROUPS))[:, None] * PULLS
    member = np.eye(len(GROUPS))[group].T

    def weights_of(change):
        return prior * np.exp((change[0] + change[1:]) @ CHANGES)

    def softmax(logits):
        top = np.maximum.reduceat(logits, starts)
        raised = np.exp(logits - np.repeat(top, counts))
        total = np.add.reduceat(raised, starts)
        return raised / np.repeat(total, counts), top + np.log(total)

    def loss(flat):
        change = flat.reshape(len(pull), -1)
        weights = weights_of(change)
        logits = -(weights @ terms.T * member).sum(axis=0)
        (chosen, log_all), (right, log_right) = softmax(logits), softmax(logits + credit)
        # The floor keeps a traveller's whim, which nothing predicts, from dragging every weight down.
        likelihood = np.exp(log_right - log_all)
        influence = np.repeat(likelihood / (likelihood + 0.01), counts) * (right - chosen)
        slope = ((member * influence) @ terms * weights) @ CHANGES.T
        gradient = np.vstack([slope.sum(axis=0), slope]) + pull * change
        return -np.log(likelihood + 0.01).sum() + (pull * change**2).sum() / 2, gradient.ravel()

    best = minimize(loss, np.zeros(pull.size), jac=True, method="L-BFGS-B", options={"maxiter": 150})
    change = best.x.reshape(pull.shape)
    change[:, -1] = 0  # it changes no order, and only says how sure to be, which `sharpness` does
    rows = weights_of(change)
    return {name: dict(zip(NAMES, row.round(3).tolist(), strict=True)) for name, row in zip(GROUPS, rows, strict=True)}


def fit_confidence(outcomes):
    names = list(outcomes[0][1].terms)
    terms = np.array([list(doubts.terms.values()) for _, doubts in outcomes])
    ceiling, hit = np.array([(doubts.ceiling, pot >= 80) for pot, doubts in outcomes]).T

    def loss(weights):
        chance = ceiling / (1 + np.exp(-terms @ weights))
        return -np.log(np.where(hit, chance, 1 - chance)).sum() + weights[1:] @ weights[1:] / 4

    weights = minimize(loss, np.zeros(len(names)), method="L-BFGS-B").x
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def outcome(example, parameters):
    """The whole method on one case: its PoT, and the doubts behind its confidence."""
    options = example.options(parameters.weights[example.group])
    if not options:
        return example.pot(None, {}), None
    best = rank(options, parameters.sharpness)[0]
    return example.pot(best.option, parameters.shape), doubts_about(example.layout, best)


def held_out(examples, by_fold):
    return [outcome(example, by_fold[example.fold]) for example in examples]


def print_row(name, examples, outcomes):
    pots, sets = np.array([pot for pot, _ in outcomes]), np.array([example.case.row.set for example in examples])
    by_set = (f"{part} {pots[sets == part].mean():.1f}" for part in np.unique(sets))
    print(f"{name:32}all {pots.mean():.1f}  ", "  ".join(by_set), flush=True)


def print_calibration(examples, outcomes):
    """Each fold's confidence comes from a regression on the other folds."""
    rows = []
    for fold in range(FOLDS):
        filled = [(e.fold == fold, result) for e, result in zip(examples, outcomes, strict=True) if result[1]]
        weights = fit_confidence([result for inside, result in filled if not inside])
        rows += [(confidence(doubts, weights), pot >= 80) for inside, (pot, doubts) in filled if inside]
    for name, third in zip(("lowest", "middle", "highest"), np.array_split(np.array(sorted(rows)), 3), strict=True):
        print(
            f"{name} third, {len(third)} cases: confidence {third[:, 0].mean():.1%}, observed {third[:, 1].mean():.1%}"
        )


def ablations():
    """Each takes one kind of evidence from a set of parameters, without fitting the rest again."""

    def with_weights(change):
        return lambda given: replace(given, weights={group: own | change(own) for group, own in given.weights.items()})

    def without(*names):
        return with_weights(lambda own: dict.fromkeys(names, 0.0))

    turns = ("junction", "bend", "turn", "turn_off", "forced_turn", "sharp_turn")
    return {
        "headings and earlier fixes": without("end_heading", "lead"),
        "turn costs": without(*turns),
        "staying on the same road": without("other_way", "other_street", "other_class"),
        "road classes and shapes": with_weights(
            lambda own: (
                {name: own["on_road"] for name in own if name.startswith("on_")}
                | dict.fromkeys(("minor_service", "two_way", "short_way", "curving"), 0.0)
            )
        ),
        "one-way and access rules": without("wrong_way", "closed", "banned_turn"),
        "the offset at each end": lambda given: replace(given, shape=given.shape | {"drift_m": 0.0, "side_m": 0.0}),
        "rounded corners": lambda given: replace(given, shape=given.shape | {"rounding_cap_m": 1e-6}),
        "overlap with other paths": lambda given: replace(given, sharpness=1000.0),
    }


def without_times(gap):
    before, after = (replace(fixes, time_s=np.full_like(fixes.time_s, np.nan)) for fixes in (gap.before, gap.after))
    return replace(gap, before=before, after=after)


def print_ablations(examples, by_fold):
    untimed = [replace(example, layout=GapLayout.of(without_times(example.layout.gap))) for example in examples]
    print_row("no times", untimed, held_out(untimed, by_fold))
    for name, ablate in ablations().items():
        print_row(f"no {name}", examples, held_out(examples, [ablate(parameters) for parameters in by_fold]))
    with mock.patch("groundway.repair.network.method.trails_within", return_value=[]):
        print_row("no retracing", examples, held_out(examples, by_fold))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's parameters.json")
    parser.add_argument("--ablate", action="store_true", help="measure what each kind of evidence adds")
    arguments = parser.parse_args()
    compile_kernels()
    examples = load_examples(arguments.root)
    for example in examples:
        fill_pool(example)
    by_fold = [
        replace(PRIORS, weights=fit_weights([example for example in examples if example.fold != fold]))
        for fold in range(FOLDS)
    ]
    outcomes = held_out(examples, by_fold)
    print_row("held out by region", examples, outcomes)
    print_calibration(examples, outcomes)
    if arguments.write:
        # Fitted to held-out outcomes, the confidence expects a place that the weights have not seen.
        calibration = fit_confidence([result for result in outcomes if result[1]])
        parameters = replace(PRIORS, weights=fit_weights(examples), confidence=calibration)
        PARAMETERS_FILE.write_text(json.dumps(asdict(parameters), indent=1) + "\n")
    if arguments.ablate:
        print_row("priors, not fitted", examples, held_out(examples, [PRIORS] * FOLDS))
        print_ablations(examples, by_fold)


if __name__ == "__main__":
    main()
