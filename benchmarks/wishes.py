"""Read the twenty wishes of wishes.jsonl with a model, and keep each reply beside what was expected.

python benchmarks/wishes.py --model local -o wishes.out.jsonl
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from groundway.core.files import write_atomically
from groundway.language.wishes.model_reading import ask_for_preference
from groundway.language.wishes.reading import understand
from groundway.models.chat import ModelWrapper
from groundway.models.loading import load_model


class Recorder(ModelWrapper):
    def reply(self, messages, **options):
        self.last = self.model.reply(messages, **options)
        return self.last


def read(case, model):
    recorder = Recorder(model)
    reading = understand(case["wish"], recorder)
    answered = reading.reader != "vocabulary"
    return case | {
        "model": model.name,
        "prompt_sha256": reading.prompt_sha256,
        "reply": recorder.last.text,
        "model_alone": str(ask_for_preference(case["wish"], model)[0].preference) if answered else None,
        "preference": str(reading.preference),
        "vocabulary": str(understand(case["wish"]).preference),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--base-url")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    model = load_model(options.model, base_url=options.base_url, cache=True)
    cases = map(json.loads, Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines())
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(lambda case: read(case, model), cases))
    write_atomically(options.output, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


if __name__ == "__main__":
    main()
