"""The wait for the first checked sentence, the memory, and llama.cpp's output speed against transformers'.

python benchmarks/local_model.py DATA_FOLDER [first|output]

Run it on a quiet machine, with OMP_NUM_THREADS unset. The first run also fetches and prepares the models.
"""

import resource
import sys
import time
from pathlib import Path

from groundway.api.ask import Conversation
from groundway.api.brief import brief
from groundway.api.maps import open_map
from groundway.api.models import Message, load_model

QUESTIONS = (
    "Where is the nearest pharmacy?",
    "Is this a good place to bring up children?",
    "¿Hay algún supermercado abierto el domingo?",
)
SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def first_sentences(data):
    street_map = open_map(Path(data, "places/las-palmas/map.osm.pbf"))
    place = brief(street_map, place="28.1400,-15.4330", population="none")
    started = time.perf_counter()
    model = load_model("local")
    print(f"local loads in {time.perf_counter() - started:.1f} s")
    for question in QUESTIONS:
        talk, shown_at = Conversation(place, street_map=street_map, model=model), []
        started = time.perf_counter()
        said = talk.ask(question, on_text=lambda _, times=shown_at: times.append(time.perf_counter()))
        print(
            f"first sentence {shown_at[0] - started:4.1f} s, whole {time.perf_counter() - started:4.1f} s, "
            f"{said.prompt_tokens} tokens in, {said.output_tokens} out: {question}"
        )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def tokens_a_second(spec):
    model, times = load_model(spec), []
    story = [Message("user", "Tell me a long story about a lighthouse.")]
    model.reply(story, max_tokens=2)
    reply = model.reply(story, temperature=0, max_tokens=64, on_text=lambda _: times.append(time.perf_counter()))
    return (reply.output_tokens - 1) / (times[-1] - times[0])


def output_speeds(_):
    ours, theirs = tokens_a_second(f"gguf:{SMALL}"), tokens_a_second(f"hf:{SMALL}")
    print(f"{SMALL}: gguf {ours:.1f} tokens a second, hf {theirs:.1f}, {ours / theirs:.1f} times as fast")


if __name__ == "__main__":
    parts = {"first": first_sentences, "output": output_speeds}
    for name in sys.argv[2:] or parts:
        parts[name](sys.argv[1])
