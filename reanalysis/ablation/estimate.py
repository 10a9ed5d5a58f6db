"""Counts the calls and tokens that a run still needs, by playing it with typical replies and no model."""

from collections import defaultdict
from dataclasses import dataclass, field

import pandas as pd

from audit.core.wording import counted
from reanalysis.ablation.calls import ON, Call, Message, Result, Unit, part_of
from reanalysis.ablation.log import Log
from reanalysis.ablation.prices import most_input_tokens
from reanalysis.ablation.ratings import GATE
from reanalysis.ablation.schedule import Schedule
from reanalysis.ablation.settings import REASONING_TOKENS

# A rule of thumb for English, since the model's tokenizer is not at hand.
CHARACTERS_PER_TOKEN = 4
TOKENS_PER_MESSAGE = 4
# The sample prompt is the third call, which shows a conversation's history and is still short.
_SAMPLED_CALL = 3
_COUNTS = ["calls", "input_tokens", "output_tokens", "most_input_tokens", "most_output_tokens"]


@dataclass
class Cost:
    """Tokens if replies are as short as they are asked to be, and if every reply runs to its limit."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    most_input_tokens: int = 0
    most_output_tokens: int = 0
    sample: list[Message] = field(default_factory=list)
    _sampled: int = 0

    def add(self, call: Call, times: int, max_tokens: int | None) -> None:
        characters = sum(len(message["content"]) for message in call.messages)
        earlier_replies = (len(call.messages) - 1) // 2
        self.calls += times
        self.input_tokens += times * (
            characters // CHARACTERS_PER_TOKEN + TOKENS_PER_MESSAGE * len(call.messages)
        )
        self.output_tokens += times * (len(call.typical_reply) // CHARACTERS_PER_TOKEN + 1)
        self.most_input_tokens += times * (
            most_input_tokens(call) + earlier_replies * (max_tokens or call.max_tokens)
        )
        # With no limit from the user, a reply that is cut off while reasoning is asked again with more room.
        self.most_output_tokens += times * (max_tokens or call.max_tokens + REASONING_TOKENS)
        is_control = call.labels.get("role") == "control"
        if not self.sample or (not is_control and self._sampled < _SAMPLED_CALL):
            self.sample = call.messages
            self._sampled += not is_control


@dataclass(frozen=True, repr=False)
class Estimate:
    """The cost of each arm, and of the calls that belong to none, by their `step` or `role`."""

    parts: dict[str, Cost]

    @property
    def table(self) -> pd.DataFrame:
        rows = [(name, *(getattr(cost, count) for count in _COUNTS)) for name, cost in self.parts.items()]
        return pd.DataFrame(rows, columns=["part", *_COUNTS])

    @property
    def total(self) -> Cost:
        return Cost(*(sum(getattr(cost, count) for cost in self.parts.values()) for count in _COUNTS))  # type: ignore[arg-type]

    @property
    def calls(self) -> int:
        return self.total.calls

    def __repr__(self) -> str:
        total, gate = self.total, self.parts.get(GATE, Cost()).calls
        calls = counted(total.calls - gate, "call") + (
            f", and {gate:,} for the validity gate" if gate else ""
        )
        return (
            f"{calls}. About {total.input_tokens:,} input and {total.output_tokens:,} output tokens if "
            f"replies are short; at most {total.most_input_tokens:,} and {total.most_output_tokens:,} if "
            "each runs to its limit, as a reasoning model's can."
        )


def estimate_calls(units: list[Unit], log: Log | None = None, max_tokens: int | None = None) -> Estimate:
    begun = set(log.units()) if log else set()
    alike: dict[tuple[bool, str], list[Unit]] = defaultdict(list)
    for unit in units:
        is_alone = unit.name in begun or not unit.shape
        alike[is_alone, unit.name if is_alone else str(unit.shape)].append(unit)
    parts: dict[str, Cost] = defaultdict(Cost)
    for same in alike.values():
        schedule, finished = Schedule(same[:1]), log.finished(same[0].name) if log else {}
        while taken := schedule.take():
            task, call = taken
            if (found := finished.get(call.id)) and found.can_be_reused_for(call, max_tokens):
                schedule.finish(task, found.result)
                continue
            parts[part_of(call.labels)].add(call, len(same), max_tokens)
            typical = call.typical_reply
            schedule.finish(task, Result(typical, *call.read(typical), reasoned=call.reasoning == ON))
    return Estimate(dict(parts))
