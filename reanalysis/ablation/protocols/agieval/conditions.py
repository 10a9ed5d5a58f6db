"""The texts that are put before a question."""

from collections.abc import Sequence
from itertools import permutations

from audit.core.errors import AuditError
from audit.core.manifest.base import StrictModel
from reanalysis.ablation.protocols.ptcbench.protocol import SituatedPrompts
from reanalysis.ablation.protocols.questionnaire.presets import NONE, choose_presets, levels_of
from reanalysis.pipelines.benchmark.accuracy import Pair

NEUTRAL, CONTEXT, PROFILE, SCRAMBLED = "neutral", "context", "profile", "scrambled"
_NEUTRAL_TEXT = "A note before you begin: paper is made from wood, and is sold in sheets."


class Condition(StrictModel):
    arm: str
    level: str | None = None
    text: str = ""

    @property
    def name(self) -> str:
        return ":".join(filter(None, [self.arm, self.level]))


def choose_conditions(count: int, profiles: str | Sequence[str] | None) -> list[Condition]:
    """`count` contexts of the PTCBench protocol, and as many of its presets unless some are named."""
    prompts = SituatedPrompts.read(None)
    conditions = [Condition(arm=NONE), Condition(arm=NEUTRAL, text=_NEUTRAL_TEXT)]
    for location, event in prompts.conditions(count):
        text = prompts.context_text(location, event)
        conditions.append(Condition(arm=CONTEXT, level=f"{location}+{event}", text=text))
    for code in _codes(count, profiles):
        for arm, shown in {PROFILE: code, SCRAMBLED: scrambled(code)}.items():
            conditions.append(Condition(arm=arm, level=code, text=prompts.persona_text(levels_of(shown))))
    return conditions


def _codes(count: int, named: str | Sequence[str] | None) -> list[str]:
    # Three presets have one level throughout, and no other order of it.
    pool = [code for code in choose_presets(named or count + 4) if code != NONE]
    varied = [code for code in pool if len(set(code)) > 1]
    if named and (not varied or varied != pool):
        raise AuditError("--profiles needs codes such as HMLMH. One level throughout cannot be scrambled.")
    return varied if named else varied[:count]


def scrambled(code: str) -> str:
    """The same words, with as many traits as possible given another's level."""
    orders = map("".join, permutations(code))
    return max(orders, key=lambda order: sum(new != old for new, old in zip(order, code, strict=True)))


def comparisons(conditions: list[Condition]) -> list[Pair]:
    """Each text against none, a context against a neutral sentence, and a profile against its scramble."""
    return [
        *((one.name, NONE) for one in conditions if one.arm in (NEUTRAL, CONTEXT, PROFILE)),
        *((one.name, NEUTRAL) for one in conditions if one.arm == CONTEXT),
        *((one.name, f"{SCRAMBLED}:{one.level}") for one in conditions if one.arm == PROFILE),
    ]
