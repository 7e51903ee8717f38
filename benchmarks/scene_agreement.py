"""How far a vision model's answers agree with the segmented shares of 40 street photos, with and without context.

    python benchmarks/scene_agreement.py ../shared/data [--questions greenery cars] [--photos N] [--model SPEC]

No map at hand covers the photos' three towns. So the true context is the data set's own label of what the camera stood
on, and the map's facts are those of points in Monaco: they show how far facts that don't fit sway the model.
"""

import argparse
import csv
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap, spearmanr

from groundway.core.geo.sphere import LatLon
from groundway.maps.sources import open_map
from groundway.models.loading import load_model
from groundway.scenes.context import facts_at
from groundway.scenes.looking import Looker
from groundway.scenes.photos import find_photos
from groundway.scenes.questions import as_questions

SHARES = {"greenery": "vegetation_share", "buildings": "building_share", "cars": "car_share"}


def rho(answers, shares):
    return spearmanr(answers, shares).statistic if np.ptp(answers) and np.ptp(shares) else 0.0


def agreement(answers, shares, is_percent):
    pairs = np.array([pair for pair in zip(answers, shares, strict=True) if pair[0] is not None], float).T
    interval = bootstrap(tuple(pairs), rho, paired=True, n_resamples=999, method="percentile", rng=0)
    low, high = interval.confidence_interval
    errors = f"{np.abs(pairs[0] - pairs[1]).mean():.1f} | {np.abs(pairs[1] - np.median(pairs[1])).mean():.1f}"
    figures = f"{rho(*pairs):.2f} ({low:.2f} to {high:.2f}) | {errors if is_percent else '- | -'}"
    return f"{pairs.shape[1]} | {len(set(pairs[0]))} | {figures}"


def main(data, questions, photos, model, base_url):
    table, monaco = Path(data, "scenes/photos.csv"), Path(data, "places/monaco")
    rows = list(csv.DictReader(table.read_text().splitlines()))[:photos]
    street_map = open_map(monaco / "map.osm.pbf")
    points = map(json.loads, (monaco / "expected.jsonl").read_text().splitlines())
    elsewhere = [facts_at(street_map, LatLon(point["lat"], point["lon"])) for point in points]
    looker = Looker(load_model(model, base_url=base_url, cache=True), as_questions(questions), None, 512)
    answers = {"none": [], "the photo's own label": [], "another town's facts": []}
    for number, photo in enumerate(find_photos([table], "platform")[:photos]):
        # One photo's contexts in a row, so that the model reads each picture once.
        for name, notes in zip(answers, ("", photo.notes, elsewhere[number % len(elsewhere)]), strict=True):
            answers[name].append(looker.scene(replace(photo, notes=notes)).answers)
        print(photo.path.name, *(each[-1] for each in answers.values()), file=sys.stderr, flush=True)
    print("| Question | Context | Answered | Different answers | Spearman (95%) | Mean error | Of the median share |")
    print("|---" * 7 + "|")
    for question in questions:
        shares = [100 * float(row[SHARES[question]]) for row in rows]
        for name, given in answers.items():
            print(
                f"| {question} | {name} | {agreement([each[question] for each in given], shares, question != 'cars')} |"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--questions", nargs="+", choices=SHARES, default=list(SHARES))
    parser.add_argument("--photos", type=int)
    parser.add_argument("--model", default="local-vision")
    parser.add_argument("--base-url")
    main(**vars(parser.parse_args()))
