"""A conversation about one place: code computes each answer, a model may word it, and code checks the words."""

import unicodedata
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from groundway.chat.answer import Answer
from groundway.chat.guard.filter import Guard
from groundway.chat.guard.prompts import fitting, guarded_system_prompt, question_prompt
from groundway.chat.guard.sentences import said_once, split
from groundway.chat.instructions import Instruction, load_glossary, load_persona, system_prompt
from groundway.chat.saved import Saved, Turn, read_saved, write_saved
from groundway.core.errors import InputError, LimitError, ModelError
from groundway.core.files import PathLike
from groundway.facts.answers import answer
from groundway.facts.query import Query
from groundway.facts.source import Source
from groundway.language.answering import Response, Subject, respond
from groundway.language.checking.judge import Judge
from groundway.language.checking.premises import check_question
from groundway.language.checking.results import Premise
from groundway.language.writing.findings import sentence
from groundway.models.chat import ChatModel, Message, OnText, PromptTooLong, Reply, estimate_tokens
from groundway.places.briefs.brief import Brief, as_brief

if TYPE_CHECKING:
    from groundway.maps.sources import Map

MAX_QUESTION_CHARACTERS = 4_000
BY_THE_MAP = "This is what the map holds, and maps can be incomplete."
REST_UNKNOWN = "I can't answer the rest from the map."
SHORT_ANSWER_TOKENS = 160  # room for three sentences in any language, and an end to a small model's loops
OWN_PERSONA_TOKENS = 500
MEMORY_TOKENS = 1_500  # of earlier turns, under the guard
_OVERVIEW_SENTENCES = 2  # where it is and what it has; each further one costs seconds on a CPU
_DROPPED_TOGETHER = 4  # old turns go in groups, since each change to a prompt's start empties the model's cache


class Conversation:
    """Questions and answers about one place. Follow-ups keep their subject. Use it from one thread at a time.

    Args:
        brief: The place, as a `Brief` or its dict.
        street_map: With the map open, any kind of place can be asked for, at any walk and from any other origin.
        model: It words the answers, and reads the questions that the patterns can't. With none, code does both.
        persona: A shipped persona's name, or a text file.
        glossary: A text file of your own.
        guard: False is the published method: the model gets the whole brief, and nothing is checked.
        judge: It decides the claims that code can't.
        seed: The model's sampling seed.
        max_tokens: The longest answer.

    Example:
        >>> talk = gw.Conversation(brief, street_map=street_map)
        >>> print(talk.ask("Where is the nearest pharmacy?"))
    """

    def __init__(
        self,
        brief: Brief | Mapping[str, Any],
        *,
        street_map: "Map | None" = None,
        model: ChatModel | None = None,
        persona: PathLike | Instruction = "general",
        glossary: PathLike | Instruction | None = None,
        guard: bool = True,
        judge: Judge | None = None,
        seed: int | None = None,
        max_tokens: int | None = None,
    ) -> None:
        if not guard and judge is not None:
            raise InputError("A `judge` is part of the guard, which is off. Leave out one or the other.")
        self.brief = as_brief(brief)
        self.persona, self.glossary = load_persona(persona), load_glossary(glossary)
        self.turns: tuple[Turn, ...] = ()
        self._source = Source.of(self.brief, street_map)
        self._model, self._guard, self._judge, self._seed, self._max_tokens = model, guard, judge, seed, max_tokens

    @classmethod
    def resume(cls, path: PathLike, **options: Any) -> Self:
        """A saved conversation, with its brief, persona, glossary and turns. `options` are the constructor's."""
        saved = read_saved(path)
        brief = Brief.from_dict(saved.brief, source=f"The brief in {path}")
        conversation = cls(brief, **{"persona": saved.persona, "glossary": saved.glossary, **options})
        conversation.turns = saved.turns
        return conversation

    def save(self, path: PathLike, *, replace_other: bool = True) -> None:
        """Save as JSON. If the file holds turns about the same brief, as from another terminal, they are kept.

        Args:
            path: The file.
            replace_other: Whether a file that holds anything else may be replaced.
        """
        saved = Saved(brief=self.brief.to_dict(), persona=self.persona, glossary=self.glossary, turns=self.turns)
        write_saved(path, saved, replace_other=replace_other)

    def ask(self, question: str, *, on_text: OnText | None = None) -> Answer:
        """Answer one question. A turn that fails is forgotten.

        Args:
            question: In English, or with a model in any language.
            on_text: Gets the pieces of the answer's `text`, each as soon as it has been checked.

        Returns:
            The answer, with the findings behind it.
        """
        question = usable_question(question)
        if self._model is None:
            prompt, answered = question, self._by_code(question, on_text)
        elif self._guard:
            prompt, answered = self._guarded(self._model, question, on_text)
        else:
            prompt, answered = question, self._unguarded(self._model, question, on_text)
        is_checked = self._guard or self._model is None
        subject = answered.response.subject or self._subject
        self.turns += (Turn(question, prompt, answered.text, answered.model, is_checked, subject, uuid.uuid4().hex),)
        return answered

    @property
    def _subject(self) -> Subject | None:
        if self.turns and self.turns[-1].id is None:  # saved before turns kept their subject
            return respond(self.turns[-1].question, self._source).subject
        return self.turns[-1].subject if self.turns else None

    def _by_code(self, question: str, on_text: OnText | None) -> Answer:
        response, premises = respond(question, self._source, self._subject), check_question(self._source, question)
        corrections = _corrections(premises)
        is_first = response.all_findings and not self._subject
        caveat = REST_UNKNOWN if corrections and not response.all_findings else response.caveat
        text = said_once([*corrections, caveat, *response.answers, BY_THE_MAP if is_first else ""])
        if on_text:
            on_text(text)
        understood = response.understood
        return Answer(question, text, text, None, response, premises, corrections=corrections, understood=understood)

    def _unguarded(self, model: ChatModel, question: str, on_text: OnText | None) -> Answer:
        opening = system_prompt(self._source.fields, self.persona, self.glossary)
        turns = [replace(turn, prompt=turn.question) for turn in self.turns]
        send = partial(model.reply, seed=self._seed, max_tokens=self._max_tokens, on_text=on_text)
        reply = _fitted(send, opening, turns, question)
        if not reply.text.strip() and not reply.truncated:
            raise ModelError(f"{model.name} gave an empty answer. Ask again, or try another model.")
        return _with_usage(Answer(question, reply.text, reply.text, model.name), reply)

    def _guarded(self, model: ChatModel, question: str, on_text: OnText | None) -> tuple[str, Answer]:
        response = respond(question, self._source, self._subject, model)
        premises = check_question(self._source, response.english or question)
        corrections = _corrections(premises)
        facts = self._facts(response, premises)
        guard = Guard(self._source, response, facts, self._judge, on_text)
        # The model takes up the rest of a broad question; only a condition on places must be said to be left out.
        is_narrowed = not corrections and any(each.query.ask != "summary" for each in response.all_findings)
        for line in (*corrections, response.caveat if is_narrowed else ""):
            guard.say(line)
        prompt = question_prompt(question, facts, response, corrected=bool(corrections))
        # A judge may be the same model, which can't be asked while it writes.
        feed = guard.feed if self._judge is None else None
        opening = guarded_system_prompt(self.persona, self.glossary)
        if self.persona.is_shipped and self.glossary.is_shipped:
            model.keep_opening([Message("system", opening)])
        reply = _fitted(partial(self._guarded_reply, model, feed), opening, self._remembered(), prompt)
        guard.finish(reply)
        answered = Answer(
            question,
            guard.text,
            reply.text,
            model.name,
            response,
            premises,
            claims=tuple(guard.claims),
            corrections=tuple(dict.fromkeys([*corrections, *guard.corrections])),
            removed=guard.removed,
            understood=response.understood,
        )
        return prompt, _with_usage(answered, reply)

    def _facts(self, response: Response, premises: Sequence[Premise] = ()) -> list[str]:
        """What the model is given. Where the question asks for nothing that code can find, an overview."""
        facts = [premise.evidence for premise in premises if premise.verdict == "contradicted"]
        facts += response.answers or [self._overview()]
        return fitting([*facts, *(premise.evidence for premise in premises if premise.verdict == "supported")])

    def _overview(self) -> str:
        whole = sentence(answer(Query(ask="summary", topic="overview"), self._source))
        return "".join(split(whole)[:_OVERVIEW_SENTENCES])

    def _remembered(self) -> list[Turn]:
        """The latest turns. One that was held without the guard is checked now, so that no lie is replayed."""
        turns = list(self.turns)
        while estimate_tokens(list(_messages(turns))) > MEMORY_TOKENS and len(turns) > 1:
            turns = turns[min(_DROPPED_TOGETHER, len(turns) - 1) :]
        return [turn if turn.checked else self._checked(turn) for turn in turns]

    def _checked(self, turn: Turn) -> Turn:
        response = respond(turn.question, self._source)
        guard = Guard(self._source, response, self._facts(response), None, None)
        guard.finish(Reply(turn.answer))
        return replace(turn, prompt=turn.question, answer=guard.text)

    def _guarded_reply(self, model: ChatModel, on_text: OnText | None, messages: Sequence[Message]) -> Reply:
        # Rewording facts calls for no chance, unless a seed asks for a sample. A trace loops at temperature 0.
        temperature = 0 if self._seed is None and not model.thinks else None
        options: dict[str, Any] = {"seed": self._seed, "temperature": temperature, "on_text": on_text}
        if self._max_tokens:
            return model.reply(messages, max_tokens=self._max_tokens, **options)
        return model.reply_briefly(
            messages, SHORT_ANSWER_TOKENS if self.persona.is_shipped else OWN_PERSONA_TOKENS, **options
        )


def _fitted(send: Callable[[list[Message]], Reply], opening: str, turns: list[Turn], prompt: str) -> Reply:
    """Old turns are dropped until the prompt fits the model's context."""
    while True:
        try:
            return send([Message("system", opening), *_messages(turns), Message("user", prompt)])
        except PromptTooLong:
            if not turns:
                raise
            turns = turns[(len(turns) + 1) // 2 :]


def usable_question(question: str) -> str:
    question = unicodedata.normalize("NFC", question.encode(errors="replace").decode()).strip()
    if not question:
        raise InputError("The question is empty. Ask something about the place.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise LimitError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.")
    return question


def _corrections(premises: Sequence[Premise]) -> tuple[str, ...]:
    """The facts against the false premises, after one line that says so."""
    facts = said_once(premise.evidence for premise in premises if premise.verdict == "contradicted")
    return (f"The map does not support what the question assumes. {facts}",) if facts else ()


def _messages(turns: Sequence[Turn]) -> Iterator[Message]:
    for turn in turns:
        yield from (Message("user", turn.prompt), Message("assistant", turn.answer))


def _with_usage(answered: Answer, reply: Reply) -> Answer:
    kept = ("thinking", "truncated", "prompt_tokens", "output_tokens", "seconds")
    return replace(answered, **{name: getattr(reply, name) for name in kept})
