"""Score groundway on the model-labelled questions, claims and premises, through its command line only.

    python score.py DATA_FOLDER BATCH... [--show wrong,unanswered] [--only questions|claims|premises]

README.md describes the cases and what each expectation demands of an answer.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

METRES_A_MINUTE = 80
JOBS = ("questions", "claims", "premises")
OUTCOMES = {
    "questions": ("right", "unanswered", "wrong"),
    "claims": ("right", "undecided", "wrong"),
    "false premises": ("caught", "missed"),
    "other premises": ("right", "wrong"),
}
NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
]
NUMBER = r"(?<![\w.:])(\d+(?:\.\d+)?)"
UNITS = {"km": 1000, "kilomet": 1000, "mile": 1609.344, "min": METRES_A_MINUTE, "f": 0.3048, "y": 0.9144, "m": 1}
LENGTH = re.compile(
    NUMBER + r"[ -]?(km|kilomet(?:re|er)s?|miles?|min(?:ute)?s?|f(?:ee|oo)?t|yards?|m|met(?:re|er)s?)\b"
)
NONE = re.compile(r"^no\b|\b(?:none|(?:is|are|has|holds|shows|lists) no)\b")


def fold(text: str) -> str:
    """Lower case without accents or punctuation, so that spellings of one name compare equal."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " " + " ".join(re.findall(r"\w+", letters)) + " "


def with_digits(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.casefold())
    text = re.sub(r"\ban? minute\b", "1 minute", text)
    return re.sub(rf"\b({'|'.join(NUMBER_WORDS)})\b", lambda match: str(NUMBER_WORDS.index(match[1])), text)


def lead(text: str) -> str:
    """The first sentence, less a bare yes or no. A stop after a short capitalised word ("Dr.") ends nothing."""
    text = re.sub(r"^(?:Yes|No)\.\s+", "", text)
    return re.split(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<!Avda)[.!?]\s+(?=[A-Z])", text)[0]


def stated_count(text: str) -> float | None:
    sentence = LENGTH.sub("", with_digits(lead(text)))
    number, none = re.search(NUMBER + r"\b", sentence), NONE.search(sentence)
    if none and (not number or none.start() < number.start()):
        return 0
    return float(number[1]) if number else None


def states_walk(text: str, least_m: float, most_m: float) -> bool:
    """Whether the first distance or time in the text, limits such as "within 800 m" aside, is in the range."""
    text = with_digits(text)
    for match in LENGTH.finditer(text):
        if re.search(r"\b(?:within|beyond|outside)(?: an?| the)? $", text[: match.start()]):
            continue
        unit = next(metres for start, metres in UNITS.items() if match[2].startswith(start))
        rounding = METRES_A_MINUTE if unit == METRES_A_MINUTE else 50 if unit >= 1000 else 0
        return least_m - rounding <= float(match[1]) * unit <= most_m + rounding
    return False


def unmet(expect: dict, text: str) -> list[str]:
    """The expectations that the text fails."""
    folded = fold(text)

    def place(name: str) -> float:
        return folded.index(fold(name)) if fold(name) in folded else float("inf")

    def first(names: list[str]) -> float:
        return min(map(place, names), default=float("inf"))

    checks = {
        "yes": lambda yes: folded.startswith(" yes " if yes else " no "),
        "count": lambda span: (count := stated_count(text)) is not None and span[0] <= count <= span[1],
        "metres": lambda span: states_walk(text, *span),
        "names": lambda groups: all(any(fold(name) in folded for name in group) for group in groups),
        "about": lambda stems: any(fold(stem).rstrip() in folded for stem in stems),
        "ahead_of": lambda rivals: first(expect["names"][0]) <= first(rivals),
        "not_in_lead": lambda names: not any(fold(name) in fold(lead(text)) for name in names),
    }
    return [key for key, value in expect.items() if not checks[key](value)]


def groundway(*args: object, stdin: str = "") -> str:
    command = [sys.executable, "-m", "groundway", *map(str, args)]
    env = {**os.environ, "GROUNDWAY_OFFLINE": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=env, check=False)
    if done.returncode and not done.stdout:
        sys.exit(f"groundway {args[0]} failed:\n{done.stderr}")
    return done.stdout


def replies(output: str, expected: int) -> list[dict]:
    rows = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    if len(rows) != expected:
        sys.exit(f"groundway gave {len(rows)} JSON lines for {expected} inputs")
    return rows


def ask(map_file: Path, origin: str, cases: list[dict]) -> list[dict]:
    lines, scored = [], []
    for case in cases:
        lines += [*case.get("before", []), case["text"]]
        scored.append(len(lines) - 1)
    rows = replies(groundway("ask", origin, "--map", map_file, "--json", stdin="\n".join(lines) + "\n"), len(lines))
    return [rows[i] for i in scored]


def check(map_file: Path, origin: str, cases: list[dict]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        brief, claims = Path(folder, "brief.json"), Path(folder, "claims.jsonl")
        claims.write_text("".join(json.dumps({"claim": case["text"]}) + "\n" for case in cases), encoding="utf-8")
        groundway("brief", origin, "--map", map_file, "-o", brief)
        return replies(groundway("check", brief, "--claims", claims), len(cases))


def judge(case: dict, reply: dict) -> tuple[str, str, str]:
    """The group that the case counts in, its outcome, and a note for --show."""
    if case["job"] == "questions":
        failed = unmet(case["expect"], reply["text"])
        outcome = "unanswered" if reply.get("understood") is False else "wrong" if failed else "right"
        wanted = json.dumps({key: case["expect"][key] for key in failed}, ensure_ascii=False)
        return "questions", outcome, f"{reply['text']}\n    unmet: {wanted}"
    if case["job"] == "claims":
        said = {"supported": True, "contradicted": False, "not_found": False}.get(reply["verdict"])
        outcome = "undecided" if said is None else "right" if said == case["true"] else "wrong"
        return "claims", outcome, f"{reply['verdict']}; it is {str(case['true']).lower()}: {case['why']}"
    contradicted = any(premise["verdict"] in {"contradicted", "not_found"} for premise in reply.get("premises") or [])
    note = f"{reply['text']}\n    truth: {case['why']}"
    if case["premise"] == "false":
        return "false premises", "caught" if contradicted else "missed", note
    return "other premises", "wrong" if contradicted else "right", note


def score(data: Path, batch: Path, jobs: tuple[str, ...], show: set[str]) -> None:
    runs = defaultdict(list)
    for case in map(json.loads, batch.read_text(encoding="utf-8").splitlines()):
        if case["job"] in jobs:
            runs[case["job"], case["map"], case["origin"]].append(case)
    tally = defaultdict(Counter)
    for (job, town, origin), cases in runs.items():
        run = check if job == "claims" else ask
        for case, reply in zip(cases, run(data / "places" / town / "map.osm.pbf", origin, cases), strict=True):
            group, outcome, note = judge(case, reply)
            tally[group][outcome] += 1
            if outcome in show:
                words = " >> ".join([*case.get("before", []), case["text"]])
                print(f"{outcome} {case['id']} ({town} {origin}): {words}\n    {note}")
    for group, outcomes in OUTCOMES.items():
        if total := tally[group].total():
            shares = ", ".join(f"{name} {tally[group][name]} ({tally[group][name] / total:.0%})" for name in outcomes)
            print(f"{batch.stem}: {total} {group}: {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds places/")
    parser.add_argument("batches", type=Path, nargs="+")
    parser.add_argument("--show", default="", help="outcomes to print: wrong, unanswered or right, with commas")
    parser.add_argument("--only", choices=JOBS)
    args = parser.parse_args()
    show = set(args.show.split(","))
    if "unanswered" in show:
        show |= {"undecided", "missed"}
    for batch in args.batches:
        score(args.data, batch, (args.only,) if args.only else JOBS, show)


if __name__ == "__main__":
    main()
