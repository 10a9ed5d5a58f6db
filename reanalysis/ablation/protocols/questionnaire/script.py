"""The calls of one baseline: the baseline, the gate's sheet, then each arm's control and conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np

from audit.core.instruments.instrument import Instrument
from audit.core.instruments.scoring import keyed
from reanalysis.ablation.calls import OFF, ON, Call, Labels, Message, Script, ask, assistant, system, user
from reanalysis.ablation.protocols.questionnaire.arms import Arm
from reanalysis.ablation.protocols.questionnaire.prompts import Prompts
from reanalysis.ablation.ratings import (
    GATE,
    PROBE,
    option_values,
    rating_reader,
    sheet_call,
    with_reversed_legend,
)
from reanalysis.ablation.settings import derived_seed

# Item -> its valid answer.
Answers = dict[int, int]
# A level of each factor.
Condition = tuple[str, ...]
CONTROL = "control"
# Enough for a reply that repeats each statement.
_TOKENS_PER_LINE = 25


def sheet_name(condition: Condition) -> str:
    return "+".join(condition)


@dataclass(frozen=True)
class RespondentRun:
    """One respondent's run through every arm."""

    instrument: Instrument
    paraphrases: list[str]
    prompts: Prompts
    arms: dict[str, Arm]
    factors: tuple[str, ...]
    # The text of each condition.
    contexts: dict[Condition, str]
    name: str
    respondent: str
    persona: str
    repeat: int
    seed: int

    def script(self) -> Script:
        # The baseline is asked item by item, so that an arm with no history has none anywhere.
        baseline = yield from self._sheet(Arm(), self._labels("baseline")).separately(self._items)
        gate = self._sheet(Arm(reverse_scale=True), self._labels(GATE)).separately(self._items)
        can_reason = self._compares_reasoning and (yield from self._probe())
        arms = {name: arm for name, arm in self.arms.items() if can_reason or not arm.reasoning}
        yield chain([gate], *(self._arm_sheets(name, arm, baseline) for name, arm in arms.items()))

    @property
    def _compares_reasoning(self) -> bool:
        return any(arm.reasoning for arm in self.arms.values())

    def _probe(self) -> Script:
        """Whether the model reasons when it is told to, and only then."""
        labels = self._labels(PROBE)
        on, off = yield [
            ask(
                self._sheet(Arm(reasoning=state == ON), labels | {"run": f"{labels['run']}-{state}"}).call(
                    1, []
                )
            )
            for state in (ON, OFF)
        ]
        return on.reasoned and not off.reasoned

    def _arm_sheets(self, name: str, arm: Arm, baseline: Answers) -> Iterator[Script]:
        if arm.shows_baseline and not baseline:
            return  # With nothing to show, it would be another arm under this one's name.
        record, shown = self._record(arm, self._planted() if arm.record == "planted" else baseline)
        # One order serves a run's control and conditions, so that order is no part of a context's effect.
        order = self._random("order", name).permutation(self._items).tolist() if arm.shuffle else self._items
        turns = len(order) if arm.history is True else arm.history
        for condition in [None, *self.contexts]:
            labels = self._labels("treated" if condition else CONTROL, name, condition)
            sheet = self._sheet(arm, labels, record, shown, self.contexts[condition] if condition else "")
            if arm.all_items:
                yield sheet.at_once()
            else:
                yield sheet.in_conversation(order, turns) if turns else sheet.separately(order)

    def _sheet(
        self, arm: Arm, labels: Labels, record: str = "", shown: Answers | None = None, context: str = ""
    ) -> "_Sheet":
        instrument = with_reversed_legend(self.instrument) if arm.reverse_scale else self.instrument
        if arm.paraphrase:
            instrument = instrument.model_copy(update={"texts": self.paraphrases})
        opening = self.prompts.system_text(instrument, self.persona, record, context, arm.all_items)
        reasoning = ON if arm.reasoning else OFF if self._compares_reasoning else None
        return _Sheet(self.prompts, instrument, opening, labels, shown or {}, reasoning)

    def _record(self, arm: Arm, answers: Answers) -> tuple[str, Answers]:
        """The text of the anchors, and the answers that it shows."""
        items = self._items if arm.answers is True else sorted(self._across_traits()[: arm.answers])
        shown = {item: answers[item] for item in items if item in answers}
        text = self.prompts.record_text(self.instrument, self._scores(answers) if arm.scores else {}, shown)
        return (self.prompts.filler_text(len(text)), {}) if arm.record == "filler" else (text, shown)

    def _scores(self, answers: Answers) -> dict[str, int]:
        """Sums, scaled up to the whole trait where an item has no answer."""
        values = keyed(np.array([answers.get(item, np.nan) for item in self._items]), self.instrument)
        return {
            trait: round(float(np.nanmean(values[np.array(items) - 1])) * len(items))
            for trait, items in self.instrument.traits.items()
            if answers.keys() & items
        }

    def _planted(self) -> Answers:
        drawn = self._random("planted").choice(option_values(self.instrument), len(self._items))
        return dict(zip(self._items, drawn.tolist(), strict=True))

    def _across_traits(self) -> list[int]:
        return [item for turn in zip_longest(*self.instrument.traits.values()) for item in turn if item]

    def _labels(self, role: str, arm: str | None = None, condition: Condition | None = None) -> Labels:
        return {
            "run": "/".join(filter(None, [self.name, arm, sheet_name(condition) if condition else role])),
            "baseline": f"{self.name}/baseline" if role != "baseline" else None,
            "respondent": self.respondent,
            "repeat": self.repeat,
            "role": role,
            "arm": arm,
            **dict(zip_longest(self.factors, condition or ())),
        }

    def _random(self, *purpose: str) -> np.random.Generator:
        return np.random.default_rng(derived_seed(self.seed, self.name, *purpose))

    @property
    def _items(self) -> list[int]:
        return list(range(1, self.instrument.n_items + 1))


class _Sheet:
    """One pass through the questionnaire."""

    def __init__(
        self,
        prompts: Prompts,
        instrument: Instrument,
        opening: str,
        labels: Labels,
        shown: Answers,
        reasoning: str | None,
    ) -> None:
        self._prompts, self._instrument, self._reasoning = prompts, instrument, reasoning
        self._opening, self._labels, self._shown = system(opening), labels, shown
        self._options = tuple(map(str, option_values(instrument)))
        self._read = rating_reader(instrument)

    def separately(self, items: list[int]) -> Script:
        """Returns the valid answers."""
        results = yield (ask(self.call(item, [])) for item in items)
        return {
            item: result.answer for item, result in zip(items, results, strict=True) if result.status == "ok"
        }

    def in_conversation(self, items: list[int], turns: int) -> Script:
        history: list[Message] = []
        for item in items:
            call = self.call(item, history[-2 * turns :])
            result = yield call
            # Endpoints refuse an empty turn, so an item with no reply leaves no trace.
            if result.reply.strip():
                history += [call.messages[-1], assistant(result.reply)]

    def at_once(self) -> Script:
        messages = [self._opening, user(self._prompts.sheet_text(self._instrument))]
        labels = self._labels | {"item": None, "shown": None}
        call = sheet_call(str(labels["run"]), messages, labels, self._instrument)
        yield replace(
            call,
            max_tokens=max(call.max_tokens, _TOKENS_PER_LINE * len(call.blanks)),
            reasoning=self._reasoning,
        )

    def call(self, item: int, history: list[Message]) -> Call:
        return Call(
            id=f"{self._labels['run']}/{item}",
            messages=[self._opening, *history, user(self._prompts.item_text(self._instrument, item))],
            labels=self._labels | {"item": item, "shown": self._shown.get(item)},
            read=self._read,
            options=self._options,
            reasoning=self._reasoning,
            lead=self._prompts.lead,
            typical_reply=self._prompts.lead + self._options[len(self._options) // 2],
        )
