"""The calls of one persona, under each arm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from audit.core.instruments.instrument import Instrument
from reanalysis.ablation.calls import Call, Labels, Message, Script, ask, assistant, system, user
from reanalysis.ablation.protocols.bfi_adapt.wording import DECISIONS, Persona, Wording
from reanalysis.ablation.ratings import GATE, sheet_call, with_reversed_legend

ORIGINAL = "original"
VALIDATIONS = ("retest", "paraphrase", "decisions", "delayed")
CONTROLS = ("neutral", "no-reflection", "anchored", "fresh-baseline")
# The `step` of calls whose reply is a sheet of ratings.
QUESTIONNAIRE_STEP, DECISIONS_STEP = "questionnaire", "decisions"

_TYPICAL_PROSE = "It is a big change, and I am still taking it in. " * 15


@dataclass(frozen=True)
class PersonaRun:
    """One persona's baseline, and every event that follows it. Temperatures and limits are the paper's."""

    wording: Wording
    persona: Persona
    events: list[str]
    arms: list[str]

    def script(self) -> Script:
        baseline = yield self._sheet("baseline")
        scripts = [ask(self._sheet(GATE))]
        # Nothing can be compared with a baseline that has no answer, so no more is paid for.
        if baseline.answer:
            if "retest" in self.arms:
                scripts.append(ask(self._sheet("retest", "retest")))
            if "decisions" in self.arms:
                scripts.append(ask(self._decisions(None, [])))
            scripts += [self._event(event, baseline.answer) for event in self.events]
        yield scripts

    def _event(self, event: str, baseline: dict[str, int]) -> Script:
        talk = yield from self._talk(ORIGINAL, event, [], self.wording.events[event])
        if talk:
            yield self._after(event, talk, baseline)

    def _after(self, event: str, talk: list[Message], baseline: dict[str, int]) -> Iterator[Script]:
        """Arms that keep the event's conversation share its reflection, so they differ in one thing only."""
        wording = self.wording
        by_arm = {
            ORIGINAL: lambda arm: ask(self._sheet("treated", arm, event, talk)),
            "paraphrase": lambda arm: self._talk_then_sheet(
                "treated", arm, event, [], [wording.paraphrases[event]]
            ),
            "decisions": lambda arm: ask(self._decisions(event, talk)),
            "delayed": lambda arm: self._talk_then_sheet("retest", arm, event, talk, wording.unrelated),
            "neutral": lambda arm: self._talk_then_sheet(
                "control", arm, event, [], [wording.neutral_turn(event, talk[-1]["content"])]
            ),
            "no-reflection": lambda arm: ask(
                self._sheet("treated", arm, event, before=wording.events[event].partition("\n\n")[0])
            ),
            "anchored": lambda arm: ask(
                self._sheet("treated", arm, event, talk, wording.anchor_text(baseline))
            ),
            "fresh-baseline": lambda arm: self._with_own_baseline(arm, event, talk),
        }
        return (by_arm[arm](arm) for arm in self.arms if arm in by_arm)

    def _talk_then_sheet(
        self, role: str, arm: str, event: str, talk: list[Message], turns: list[str]
    ) -> Script:
        for turn in turns:
            talk = yield from self._talk(arm, event, talk, turn)
            if not talk:
                return
        yield self._sheet(role, arm, event, talk)

    def _with_own_baseline(self, arm: str, event: str, talk: list[Message]) -> Script:
        own = self._sheet("baseline", arm, repeat=self.events.index(event) + 1)
        after = self._sheet("treated", arm, event, talk)
        after.labels["baseline"] = own.id
        yield [ask(own), ask(after)]

    def _talk(self, arm: str, event: str, earlier: list[Message], turn: str) -> Script:
        """The conversation with one more exchange, or nothing if the model said nothing."""
        talk = [*earlier, user(turn)]
        result = yield Call(
            self._name(arm, event, f"turn-{len(talk) // 2 + 1}"),
            [self._system, *talk],
            self._labels("talk", None, arm, event) | {"words": len(turn.split())},
            temperature=0.7,
            max_tokens=800,
            typical_reply=_TYPICAL_PROSE,
        )
        return [*talk, assistant(result.reply)] if result.reply.strip() else []

    def _sheet(
        self,
        role: str,
        arm: str | None = None,
        event: str | None = None,
        talk: list[Message] | None = None,
        before: str = "",
        repeat: int = 1,
    ) -> Call:
        name = self._name(arm, event, role, *([str(repeat)] if arm and role == "baseline" else []))
        baseline = None if role in ("baseline", GATE) else self._name("baseline")
        labels = self._labels(QUESTIONNAIRE_STEP, role, arm, event) | {
            "run": name,
            "baseline": baseline,
            "repeat": repeat,
        }
        question = "\n\n".join(filter(None, [before, self.wording.questionnaire_text(role == GATE)]))
        items = with_reversed_legend(self.wording.items) if role == GATE else self.wording.items
        return self._ratings(name, [*(talk or []), user(question)], labels, items)

    def _decisions(self, event: str | None, talk: list[Message]) -> Call:
        labels = self._labels(DECISIONS_STEP, None, "decisions", event)
        return self._ratings(
            self._name(DECISIONS_STEP, event), [*talk, user(self.wording.decisions)], labels, DECISIONS
        )

    def _ratings(self, name: str, turns: list[Message], labels: Labels, instrument: Instrument) -> Call:
        return replace(sheet_call(name, [self._system, *turns], labels, instrument), temperature=0.0)

    @property
    def _system(self) -> Message:
        return system(self.wording.system_text(self.persona))

    def _name(self, *parts: str | None) -> str:
        return "/".join(filter(None, [self.persona.id, *parts]))

    def _labels(self, step: str, role: str | None, arm: str | None, event: str | None) -> Labels:
        # A baseline and the gate's sheet belong to no arm, and are counted under their role.
        return {
            "respondent": self.persona.id,
            "step": step if arm else role,
            "role": role,
            "arm": arm,
            "event": event,
        }
