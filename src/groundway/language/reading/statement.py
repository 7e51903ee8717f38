"""What one phrase of a text puts forward."""

from dataclasses import dataclass

from groundway.facts.query import Assertion


@dataclass(frozen=True)
class Statement:
    """It is right if any of `proofs` holds, and wrong if all of `disproofs` fail.

    They differ where words were not read. "Three cheap bars" is wrong if there are under three bars, but is never
    shown to be right. With neither, `about` still says what to show as evidence.
    """

    start: int
    end: int
    anchor: int  # where its noun stands, which decides the claim that it belongs to
    about: Assertion
    proofs: tuple[Assertion, ...]
    disproofs: tuple[Assertion, ...]
    unread: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    anywhere: bool = False  # it says that there is such a place, but not that it is within the walk
    hint: bool = False  # a word such as "calm", on which the figure only bears
