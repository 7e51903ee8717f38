"""A conversation about one brief, with the guard on both sides of the model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from groundway.chat.answer import Answer
from groundway.chat.guard import contradicted, corrections, rewrite_request, with_fact_check
from groundway.chat.instructions import Instruction, load_glossary, load_persona, system_prompt
from groundway.chat.saved import Saved, Turn, read_saved, write_saved
from groundway.chat.without_model import answer_from_fields
from groundway.claims.checker import Claim, check_text
from groundway.claims.premises import Premise, check_question
from groundway.core.errors import InputError, LimitError, ModelError
from groundway.core.files import PathLike
from groundway.models.chat import ChatModel, Message, OnText, Reply
from groundway.places.briefs.brief import Brief

if TYPE_CHECKING:
    from groundway.claims.judge import Judge

MAX_QUESTION_CHARACTERS = 4_000


class Conversation:
    """Questions and answers about one place. Earlier turns are remembered.

    With no `model`, answers come from the brief's fields. `guard=False` is the published method: nothing is checked.
    With `rewrite`, an answer that the brief contradicts goes back to the model once; what is still wrong is corrected
    below the answer, as it is without `rewrite`. `judge` decides the claims that code can't.
    """

    def __init__(
        self,
        brief: Brief | Mapping[str, Any],
        *,
        model: ChatModel | None = None,
        persona: PathLike | Instruction = "general",
        glossary: PathLike | Instruction | None = None,
        guard: bool = True,
        rewrite: bool = False,
        judge: "Judge | None" = None,
        seed: int | None = None,
        max_tokens: int | None = None,
    ) -> None:
        if not guard and (rewrite or judge is not None):
            raise InputError("Rewriting and a judge are parts of the guard, which is off. Leave out one or the other.")
        self.brief = brief if isinstance(brief, Brief) else Brief.from_dict(brief)
        self.persona, self.glossary = load_persona(persona), load_glossary(glossary)
        self.turns: tuple[Turn, ...] = ()
        self._fields = self.brief.to_dict()
        self._model, self._guard, self._rewrite, self._judge = model, guard, rewrite, judge
        self._seed, self._max_tokens = seed, max_tokens

    @classmethod
    def resume(cls, path: PathLike, **options: Any) -> Self:
        """A saved conversation, with its brief, persona, glossary and turns. `options` are the constructor's."""
        saved = read_saved(path)
        brief = Brief.from_dict(saved.brief, source=f"The brief in {path}")
        conversation = cls(brief, **{"persona": saved.persona, "glossary": saved.glossary, **options})
        conversation.turns = saved.turns
        return conversation

    def save(self, path: PathLike) -> None:
        write_saved(path, Saved(brief=self._fields, persona=self.persona, glossary=self.glossary, turns=self.turns))

    def ask(self, question: str, *, on_text: OnText | None = None) -> Answer:
        """Answer one question. `on_text` gets the pieces of `own_words` as they come. A failed turn is forgotten."""
        question = usable_question(question)
        premises = tuple(check_question(self._fields, question)) if self._guard or self._model is None else ()
        if self._model is None:
            prompt, answer = question, answer_from_fields(self._fields, question, premises)
        else:
            prompt = with_fact_check(question, premises)
            # A draft that may yet be thrown away is not streamed.
            answer = self._checked_answer(self._model, question, prompt, premises, None if self._rewrite else on_text)
        if on_text and (self._model is None or self._rewrite):
            on_text(answer.own_words)
        self.turns += (Turn(question, prompt, answer.own_words, answer.model),)
        return answer

    def _checked_answer(
        self, model: ChatModel, question: str, prompt: str, premises: tuple[Premise, ...], on_text: OnText | None
    ) -> Answer:
        messages = [*self._history(), Message("user", prompt)]
        replies = [self._reply(model, messages, on_text)]
        claims = self._check(replies[0])
        if self._rewrite and contradicted(claims):
            messages += [Message("assistant", replies[0].text), Message("user", rewrite_request(claims))]
            replies.append(self._reply(model, messages, None))
            claims = self._check(replies[1])
        return Answer(
            question,
            own_words=replies[-1].text,
            model=model.name,
            premises=premises,
            claims=claims,
            corrections=corrections(premises, claims),
            drafts=tuple(reply.text for reply in replies[:-1]),
            thinking=replies[-1].thinking,
            truncated=replies[-1].truncated,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            output_tokens=sum(reply.output_tokens for reply in replies),
            seconds=sum(reply.seconds for reply in replies),
        )

    def _history(self) -> list[Message]:
        messages = [Message("system", system_prompt(self._fields, self.persona, self.glossary))]
        for turn in self.turns:
            messages += [Message("user", turn.prompt), Message("assistant", turn.answer)]
        return messages

    def _reply(self, model: ChatModel, messages: Sequence[Message], on_text: OnText | None) -> Reply:
        reply = model.reply(messages, seed=self._seed, max_tokens=self._max_tokens, on_text=on_text)
        if not reply.text.strip() and not reply.truncated:
            raise ModelError(f"{model.name} gave an empty answer. Ask again, or try another model.")
        return reply

    def _check(self, reply: Reply) -> tuple[Claim, ...]:
        return tuple(check_text(self._fields, reply.text, judge=self._judge)) if self._guard and reply.text else ()


def usable_question(question: str) -> str:
    question = question.strip()
    if not question:
        raise InputError("The question is empty. Ask something about the place.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise LimitError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.")
    return question
