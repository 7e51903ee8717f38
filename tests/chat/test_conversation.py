import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from groundway.chat.conversation import BY_THE_MAP, Conversation
from groundway.core.errors import InputError, LimitError, ModelError
from groundway.models.chat import PromptTooLong, Reply, estimate_tokens

from helpers.chat import FALSE_PREMISE, town_brief
from helpers.models import ScriptedModel
from helpers.town import town

WRONG, RIGHT = "There are 40 cafés.", "There are 12 cafés."


def talk(replies, **options):
    model = ScriptedModel(replies)
    return Conversation(town_brief(), model=model, **options), model


def in_town(**options):
    street_map, brief = town()
    return Conversation(brief, street_map=street_map, **options)


def test_code_leads_with_the_answer_and_says_once_that_it_is_the_maps():
    conversation = in_town()
    first, second = (conversation.ask(f"Where is the nearest {kind}?") for kind in ("pharmacy", "supermarket"))
    assert first.text.startswith("The nearest pharmacy is Farmacia Central on ")
    assert first.text.endswith(f"100 m east, a one-minute walk. {BY_THE_MAP}")
    assert BY_THE_MAP not in second.text
    fields = json.loads(json.dumps(first.to_dict()))
    assert [(place["name"], place["walk_m"]) for place in fields["places"]] == [("Farmacia Central", 100)]
    assert (fields["understood"], fields["findings"][0]["query"]["kinds"]) == (True, ["pharmacy"])


def test_a_follow_up_keeps_its_subject_across_a_save(tmp_path):
    conversation = in_town()
    conversation.ask("Which is the second nearest pharmacy?")
    conversation.save(tmp_path / "talk.json")
    assert Conversation.resume(tmp_path / "talk.json").ask("Is it open on Sunday?").text.startswith("Yes. Botica Luna")


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Where is the nearest café with a gramophone?", 'didn\'t understand "gramophone"'),
        ("¿Cuántos metros hay hasta la farmacia más cercana?", "only English"),
        ("Who won the cup?", "didn't understand"),
    ],
)
def test_what_was_not_understood_is_said_first(question, words):
    answer = in_town().ask(question)
    assert not answer.understood and words in answer.text.split(". ")[0]


def test_the_model_gets_the_findings_after_an_opening_that_never_changes():
    model = ScriptedModel("Fine.")
    for question in ("Can I do without a car? And is it good for families?", "List the places within 10 minutes"):
        in_town(model=model).ask(question)
    Conversation(town_brief(), model=model).ask("How many cafés?")
    calls = [call for call in model.calls if call.schema is None]
    assert len({call.messages[0] for call in calls}) == 1
    assert all(estimate_tokens(call.messages) <= 600 for call in calls)
    assert "Farmacia Central" in calls[0].text and "poi_by_category" not in calls[2].text


def test_the_model_reads_another_language_and_its_reading_is_shown():
    reading = {"language": "Spanish", "english": "Where is the nearest pharmacy?", "queries": []}
    model = ScriptedModel([reading, "Farmacia Central está a 100 metros. Cierra a las 23:00."])
    answer = in_town(model=model).ask("¿Dónde está la farmacia más cercana?")
    assert (answer.text, answer.understood) == ("Farmacia Central está a 100 metros.", True)
    assert "in Spanish" in model.calls[-1].text
    assert answer.notes()[0].startswith("Read as: The walk to the nearest pharmacy")


def test_the_model_remembers_the_corrected_text_and_no_trace():
    conversation, model = talk([Reply(WRONG, thinking="a private trace"), "Yes."], seed=7)
    first = conversation.ask("How many cafés?")
    conversation.ask("How many schools?")
    assert (first.own_words, first.removed) == (WRONG, 1)
    assert model.calls[1].messages[2].content == first.text
    assert "12 cafés" in first.text and "40 " not in model.calls[1].text and "trace" not in model.calls[1].text
    assert [call.seed for call in model.calls] == [7, 7]


def test_a_lie_told_without_the_guard_is_not_replayed_under_it(tmp_path):
    unguarded, _ = talk(WRONG, guard=False)
    unguarded.ask("How many cafés?")
    unguarded.save(tmp_path / "talk.json")
    Conversation.resume(tmp_path / "talk.json", model=(model := ScriptedModel("No."))).ask("How many schools?")
    assert "12 cafés" in model.calls[0].text and "40 cafés" not in model.calls[0].text


def test_a_false_premise_is_corrected_before_the_model_speaks():
    conversation, model = talk("A cook may like it.")
    pieces = []
    answer = conversation.ask(FALSE_PREMISE, on_text=pieces.append)
    assert answer.premise == "contradicted"
    assert "no supermarket" in pieces[0] and "no supermarket" in model.calls[-1].messages[-1].content


@pytest.mark.parametrize(
    "question", ["With 12 cafés around, is it lively?", "If there were ten supermarkets, would that help?"]
)
def test_true_premises_and_hypotheticals_are_not_corrected(question):
    assert talk("Perhaps.")[0].ask(question).corrections == ()


def test_without_the_guard_the_model_gets_the_whole_brief_and_nothing_is_checked():
    conversation, model = talk(WRONG, guard=False)
    answer = conversation.ask(FALSE_PREMISE)
    assert model.calls[0].messages[-1].content == FALSE_PREMISE and "poi_by_category" in model.calls[0].text
    assert (answer.text, answer.claims, answer.premises) == (WRONG, (), ())


@pytest.mark.parametrize("guard", [True, False])
def test_a_long_conversation_drops_its_old_turns(guard):
    def small_context(messages):
        return PromptTooLong("too long") if len(messages) > 7 else RIGHT

    conversation, model = talk(small_context, guard=guard)
    for number in range(1, 13):
        conversation.ask(f"How many cafés? (question {number})")
    assert len(conversation.turns) == 12
    assert "question 11)" in model.calls[-1].text and "question 1)" not in model.calls[-1].text


def test_a_failed_turn_is_forgotten():
    conversation, model = talk([ModelError("down"), RIGHT])
    with pytest.raises(ModelError):
        conversation.ask("First?")
    conversation.ask("Second?")
    assert "First?" not in model.calls[-1].text


def test_where_the_model_says_nothing_code_answers():
    answer = talk(" ")[0].ask("How many cafés?")
    assert "12 cafés" in answer.text and "no answer" in answer.notes()[0]


def test_writers_of_one_file_keep_each_others_turns(tmp_path):
    path = tmp_path / "talk.json"

    def hold(_):
        conversation = Conversation(town_brief())
        for _ in range(3):
            conversation.ask("How many cafés?")
            conversation.save(path)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hold, range(4)))
    assert len(Conversation.resume(path).turns) == 12
    with pytest.raises(InputError, match="something else"):
        Conversation(town_brief(poi_total=21)).save(path, replace_other=False)


@pytest.mark.parametrize(("question", "error"), [(" \n", InputError), ("why " * 2000, LimitError)])
def test_an_unusable_question_never_reaches_the_model(question, error):
    conversation, model = talk(RIGHT)
    with pytest.raises(error):
        conversation.ask(question)
    assert not model.calls


def test_a_brief_of_totals_can_be_asked():
    conversation = Conversation(town_brief())
    assert "12" in conversation.ask("How many cafés are there?").text
    answer = conversation.ask(FALSE_PREMISE)
    assert (answer.premise, answer.model) == ("contradicted", None)
    assert answer.text.count("The map has no supermarket") == 1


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
    assert second_model.calls[-1].messages == first_model.calls[-1].messages


def test_a_conversation_of_version_1_still_opens():
    conversation = Conversation.resume(Path(__file__).parent / "samples" / "conversation-v1.json")
    assert [turn.question for turn in conversation.turns] == ["How many cafés are there?"]
    assert (conversation.brief.residents, conversation.persona.name) == (4000, "concise")
    assert "There are 2 schools" in conversation.ask("And schools?").text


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
