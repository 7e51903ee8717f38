import json
from pathlib import Path

import pytest

from groundway.chat.conversation import Conversation
from groundway.core.errors import InputError, LimitError, ModelError
from groundway.models.chat import Reply

from helpers.chat import FALSE_PREMISE, town_brief
from helpers.models import ScriptedModel

WRONG, RIGHT = "There are 40 cafés.", "There are 12 cafés."


def talk(replies, **options):
    model = ScriptedModel(replies)
    return Conversation(town_brief(), model=model, **options), model


def test_earlier_answers_are_replayed_without_traces_or_corrections():
    conversation, model = talk([Reply(WRONG, thinking="a private trace"), "Yes."], seed=7)
    assert conversation.ask("How many cafés?").corrections
    conversation.ask("Is that many?")
    replayed = [(message.role, message.content) for message in model.calls[1].messages[1:]]
    assert replayed == [("user", "How many cafés?"), ("assistant", WRONG), ("user", "Is that many?")]
    assert [call.seed for call in model.calls] == [7, 7]


@pytest.mark.parametrize(
    "invented",
    [
        "About 4,200 people live here",
        "It has 9,000 residents per km²",
        "The population is 4,200",
        "It has three hotels",
    ],
)
def test_a_figure_for_something_uncounted_gets_a_caution_and_no_contradiction(invented):
    brief = town_brief(population={"residents": None})
    for name in ["population_density_per_km2", "people_per_building", "poi_per_1000_residents"]:
        brief["indicators"][name] = None
    model = ScriptedModel([f"{RIGHT} {invented}. Families of 4 people like cafés."])
    answer = Conversation(brief, model=model).ask("So?")
    assert [line.split(". The data does not count")[0] for line in answer.corrections] == [
        f'Caution: "{invented}" is not from the data'
    ]
    assert "contradicted" not in {claim.verdict for claim in answer.claims}


def test_the_model_is_told_of_a_false_premise_before_it_answers():
    conversation, model = talk("No.")
    answer = conversation.ask(FALSE_PREMISE)
    prompt = model.calls[0].messages[-1].content
    assert answer.premise == "contradicted"
    assert prompt.startswith(FALSE_PREMISE)
    assert answer.premises[0].evidence.rstrip(".").lower() in prompt.lower()
    assert answer.own_words == "No."
    assert "supermarket" in answer.text


def test_the_model_is_asked_for_a_figure_only_where_there_is_one():
    conversation, model = talk("No.")
    conversation.ask(FALSE_PREMISE)
    conversation.ask("With 40 cafés around, is it lively?")
    assert ["true figure" in call.messages[-1].content for call in model.calls] == [False, True]


@pytest.mark.parametrize(
    "question",
    [
        "With 12 cafés around, is it lively?",
        "Are there any supermarkets?",
        "If there were ten supermarkets, would that help?",
    ],
)
def test_true_premises_plain_questions_and_hypotheticals_are_left_alone(question):
    conversation, model = talk("Perhaps.")
    assert conversation.ask(question).text == "Perhaps."
    assert model.calls[0].messages[-1].content == question


def test_a_contradicted_claim_is_corrected_below_the_models_own_words():
    answer = talk(f"{WRONG} There are 2 schools.")[0].ask("What is here?")
    assert [claim.verdict for claim in answer.claims] == ["contradicted", "supported"]
    [correction] = answer.corrections
    assert "40 cafés" in correction and "12" in correction
    assert answer.text == f"{answer.own_words}\n\n{correction}"
    assert "poi_by_category.school" in answer.findings()
    assert json.loads(json.dumps(answer.to_dict())) == answer.to_dict()


def test_without_the_guard_nothing_is_added_or_checked():
    conversation, model = talk(WRONG, guard=False)
    answer = conversation.ask(FALSE_PREMISE)
    assert model.calls[0].messages[-1].content == FALSE_PREMISE
    assert (answer.text, answer.claims, answer.premises) == (WRONG, (), ())


def test_a_rewrite_replaces_the_draft_on_screen_and_in_memory():
    conversation, model = talk([WRONG, RIGHT], rewrite=True)
    pieces = []
    answer = conversation.ask("How many cafés?", on_text=pieces.append)
    assert (answer.text, answer.drafts, "".join(pieces)) == (RIGHT, (WRONG,), RIGHT)
    assert "12" in model.calls[1].messages[-1].content
    assert conversation.turns[0].answer == RIGHT


def test_an_answer_is_rewritten_once_and_then_corrected():
    conversation, model = talk(WRONG, rewrite=True)
    assert conversation.ask("How many cafés?").corrections
    assert len(model.calls) == 2


def test_a_right_answer_is_not_rewritten():
    conversation, model = talk(RIGHT, rewrite=True)
    assert conversation.ask("How many cafés?").drafts == ()
    assert len(model.calls) == 1


def test_the_answer_streams_in_pieces():
    pieces = []
    talk(RIGHT)[0].ask("How many cafés?", on_text=pieces.append)
    assert len(pieces) > 1 and "".join(pieces) == RIGHT


@pytest.mark.parametrize("failure", [ModelError("down"), " "])
def test_a_failed_turn_is_forgotten(failure):
    conversation, model = talk([failure, RIGHT])
    with pytest.raises(ModelError):
        conversation.ask("First?")
    conversation.ask("Second?")
    assert "First?" not in model.calls[1].text


@pytest.mark.parametrize(("question", "error"), [(" \n", InputError), ("why " * 2000, LimitError)])
def test_an_unusable_question_never_reaches_the_model(question, error):
    conversation, model = talk(RIGHT)
    with pytest.raises(error):
        conversation.ask(question)
    assert not model.calls


def test_with_no_model_the_fields_answer():
    conversation = Conversation(town_brief())
    assert "12" in conversation.ask("How many cafés are there?").text
    answer = conversation.ask(FALSE_PREMISE)
    assert (answer.premise, answer.model) == ("contradicted", None)
    assert answer.text.count("which is wrong") == 1


def test_with_no_model_unknown_residents_are_not_zero():
    brief = town_brief(population={"residents": None})
    brief["indicators"] |= dict.fromkeys(
        ("population_density_per_km2", "people_per_building", "poi_per_1000_residents")
    )
    answer = Conversation(brief).ask("Since hardly anyone lives here, how many residents are there?")
    assert answer.premise == "none"
    assert " 0 " not in answer.text


def test_a_resumed_conversation_sends_what_an_unbroken_one_would(tmp_path):
    (persona := tmp_path / "mine.txt").write_text("You are terse.")
    unbroken, first_model = talk("No.", persona=persona)
    unbroken.ask(FALSE_PREMISE)
    unbroken.save(tmp_path / "talk.json")
    persona.unlink()
    second_model = ScriptedModel("No.")
    Conversation.resume(tmp_path / "talk.json", model=second_model).ask("And schools?")
    unbroken.ask("And schools?")
    assert second_model.calls[0].messages == first_model.calls[1].messages


def test_a_conversation_of_version_1_still_opens():
    conversation = Conversation.resume(Path(__file__).parent / "samples" / "conversation-v1.json")
    assert [turn.question for turn in conversation.turns] == ["How many cafés are there?"]
    assert (conversation.brief.residents, conversation.persona.name) == (4000, "concise")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "newer"),
        ({"format": "other"}, "format"),
        ({"turns": [{"question": "Why?"}]}, "prompt"),
        ({"turns": None}, "not a saved conversation"),
        ({"persona": {"name": "x", "text": 3}}, "persona.text"),
        ({"brief": {}}, "brief"),
    ],
)
def test_a_damaged_conversation_is_refused_with_its_cause(tmp_path, change, cause):
    Conversation(town_brief()).save(path := tmp_path / "talk.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Conversation.resume(path)
