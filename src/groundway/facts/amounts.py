"""Whether a stated number, or a vague amount, is fair for a value. What is near enough to argue about is None."""

import math

from groundway.facts.query import Amount, Number

ROUNDING = 0.05  # the faithfulness study's rule: rounding within 5% is right
ROUGH = 0.10  # "about" is right within this share,
ROUGH_IS_WRONG = 0.20  # and wrong beyond this one
EXACT_BELOW = 200  # a smaller count must be exact, unless it is rounded or hedged
# As shares of a kind's `plenty`, fitted to the study's labels: "many" is wrong below the first, "few" from the second.
MANY_IS_WRONG_BELOW = 0.45
FEW_IS_WRONG_FROM = 1.6
SWARM_NEEDS = 4  # "on every corner" needs this many, however rare the kind
COMMON_KIND = 10  # from this `plenty` on, "a lack of" means too few, and not none


def number_fits(number: Number, value: float, *, counted: bool = False) -> bool | None:
    low, high = number.value, number.upper or number.value
    if number.relation != "=":
        low, high = (0.0, high) if "<" in number.relation else (low, math.inf)
    miss = max(low - value, value - high, 0.0)
    if counted and not number.rough and value < EXACT_BELOW:
        if number.relation != "=":
            return miss == 0 and not (number.relation in "<>" and value == number.value)
        if number.step <= 1 or value < 2 * number.step:
            return miss == 0
    if miss <= abs(value) * (ROUGH if number.rough else ROUNDING):
        return True
    rounded = number.relation == "=" and miss <= number.step / 2
    if rounded and miss <= value * ROUGH_IS_WRONG:
        return True
    near = miss <= max(value * ROUGH_IS_WRONG, 1.0 if counted and value else 0.0)
    return None if (number.rough and near) or (rounded and miss <= value * 0.3) else False


def amount_holds(amount: Amount, count: float, *, plenty: int, loose: float = 0) -> bool | None:
    """`loose` more places might be called by the same word."""
    if amount == "lack":
        amount = "few" if plenty >= COMMON_KIND else "none" if count != 1 else "hardly"
    most = count + loose
    right, wrong = {
        "none": (count == 0, count > 0),
        "hardly": (count <= plenty * MANY_IS_WRONG_BELOW, count > plenty),
        "few": (count <= plenty, count >= plenty * FEW_IS_WRONG_FROM),
        "some": (count > 0, most == 0),
        "one": (count == 1, most == 0 or count > 2),
        "several": (count > 1, most < 2),
        "many": (count >= plenty, not count or most < max(2, plenty * MANY_IS_WRONG_BELOW)),
        "swarm": (count >= 1.5 * plenty, not count or most < max(SWARM_NEEDS, plenty * 0.8)),
    }[amount]
    return True if right else False if wrong else None
