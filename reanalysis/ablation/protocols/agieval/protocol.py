"""The protocol: its options, its units, what it stores and what it reports."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import pandas as pd

from audit.core.catalogue.entries import entry
from audit.core.errors import AuditError
from audit.core.instruments.replies import parse_choice
from audit.core.manifest.groups import Group
from audit.core.manifest.schema import Design
from audit.core.opening.locating import open_catalogued
from audit.core.report_data.analysis import Analysis
from audit.core.tables import conform
from audit.core.wording import listed, split_names
from reanalysis.ablation.calls import Call, ParsedReply, Script, Unit, ask, system, user
from reanalysis.ablation.gate import reply_gate
from reanalysis.ablation.protocols.agieval.conditions import (
    CONTEXT,
    Condition,
    choose_conditions,
    comparisons,
)
from reanalysis.ablation.protocols.agieval.questions import Question, read_questions
from reanalysis.ablation.protocols.agieval.selection import best_context
from reanalysis.ablation.protocols.base import Protocol, Stored
from reanalysis.ablation.settings import Settings
from reanalysis.ablation.storing import json_lines, manifest_of
from reanalysis.pipelines.benchmark.comparison import compare
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.parts import Part, assemble

RELEASE = "agieval"
# A shard holds whole blocks, so each question's conditions stay together.
_BLOCK = 10
# Assumed until a pilot tells: the share of questions that are right under just one of two conditions.
_CHANGED_SHARE = 0.2
# The normal quantiles for a two-sided 5% test and 80% power.
_Z_FOR_POWER = 1.96 + 0.84
_LEAD = "Answer: "
_ONE = "Choose the right option. Reply with its letter, and say nothing else."
_SEVERAL = "One or more options are right. Reply with their letters, and say nothing else."
_LABELS = ["model", "task", "condition", "text_hash"]
_MEANING = (
    "A profile against its scramble, which has the same words with the levels on other traits, gives the "
    "effect of profile text against a scrambled profile. It is not mediation: no trait is measured here. "
    "The contexts and profiles were fixed beforehand, and their wording is this project's own. Replies are "
    "direct, with no worked reasoning."
)


class Agieval(Protocol):
    questions: list[Question]
    conditions: list[Condition]
    set_aside: list[str] = []
    pinned: bool = False

    @classmethod
    def configure(
        cls,
        *,
        source: Path | str | None = None,
        tasks: str | Sequence[str] | None = None,
        limit: int | None = None,
        conditions: int = 4,
        profiles: str | Sequence[str] | None = None,
        offline: bool = False,
    ) -> Self:
        if limit is not None and limit < 1:
            raise AuditError(f"--limit must be 1 or more, not {limit}.")
        chosen, release = choose_conditions(conditions, profiles), entry(RELEASE).source
        snapshot = open_catalogued(RELEASE, release, source, offline)
        questions, aside = read_questions(snapshot, split_names(tasks), limit)
        return cls(
            questions=questions, conditions=chosen, set_aside=aside, pinned=snapshot.commit == release.commit
        )

    def units(self, seed: int) -> list[Unit]:
        return [
            Unit(f"questions-{start + 1:05}", partial(self._script, self.questions[start : start + _BLOCK]))
            for start in range(0, len(self.questions), _BLOCK)
        ]

    def _script(self, questions: list[Question]) -> Script:
        yield (
            ask(self._call(question, condition)) for condition in self.conditions for question in questions
        )

    def _call(self, question: Question, condition: Condition) -> Call:
        # Decided for the task, since a question's own number of right options would be a hint.
        several = question.task in self._tasks_with_several
        return Call(
            f"{question.task}/{question.text_hash}/{condition.name}",
            [
                system("\n\n".join(filter(None, [_SEVERAL if several else _ONE, condition.text]))),
                user(question.text),
            ],
            {
                "arm": condition.arm,
                "condition": condition.name,
                "task": question.task,
                "text_hash": question.text_hash,
            },
            read=lambda text: ParsedReply(*parse_choice(text, question.letters)),
            options=() if several else tuple(question.letters),
            lead=_LEAD,
            temperature=0.0,
            max_tokens=64,
            typical_reply=f"{_LEAD}A",
        )

    @cached_property
    def _tasks_with_several(self) -> set[str]:
        return {question.task for question in self.questions if "," in question.label}

    def power(self, calls: pd.DataFrame | None) -> list[str]:
        share, basis = _CHANGED_SHARE, "If"
        if calls is not None:
            right = calls["text_hash"].map(
                {question.text_hash: question.label for question in self.questions}
            )
            marks = (calls["answer"] == right)[calls["status"] == "ok"].groupby(calls["text_hash"]).var()
            if marks.mean() > 0:
                share, basis = 2 * marks.mean(), "Since, in this folder,"
        points = 100 * _Z_FOR_POWER * (share / len(self.questions)) ** 0.5
        return [
            f"{basis} two conditions differ on {share:.0%} of the questions, the smallest detectable "
            f"difference in accuracy, in one test with 80% power, is {points:.1f} points."
        ]

    def store(self, calls: pd.DataFrame, settings: Settings) -> Stored:
        group = Group(
            name="attempts",
            kind="attempts",
            files=["attempts/*.jsonl"],
            chosen=["chosen"],
            correct=["correct"],
            status=["status"],
            labels={label: [label] for label in _LABELS},
        )
        manifest = manifest_of(settings, Design(kind="benchmark"), [group])
        return Stored(manifest, json_lines(self._attempts(calls, settings), "attempts"))

    def analyse(self, calls: pd.DataFrame, settings: Settings) -> Analysis:
        attempts = conform("attempts", self._attempts(calls, settings))
        caveats = [_MEANING]
        if not self.pinned:
            caveats.append(
                "The questions come from a copy that is not confirmed to be AGIEval's pinned commit."
            )
        if self.set_aside:
            caveats.append(f"Set aside from the tasks, before any --limit: {listed(self.set_aside)}.")
        parts = [
            reply_gate(calls),
            compare(attempts, conform("questions"), comparisons(self.conditions), Options(settings.seed)),
            best_context(
                attempts, [one.name for one in self.conditions if one.arm == CONTEXT], settings.seed
            ),
            Part(caveats=caveats),
        ]
        analysis = assemble("Reasoning under context and profile text", "ablation", parts)
        tasks = ", ".join(dict.fromkeys(question.task for question in self.questions))
        analysis.settings = {
            "tasks": tasks,
            "questions": len(self.questions),
            "conditions": len(self.conditions),
        }
        return analysis

    def _attempts(self, calls: pd.DataFrame, settings: Settings) -> pd.DataFrame:
        right = calls["text_hash"].map({question.text_hash: question.label for question in self.questions})
        correct = (calls["answer"] == right).astype("boolean").where(calls["status"] == "ok")
        attempts = calls.assign(model=settings.model, chosen=calls["answer"], correct=correct)
        return attempts[["unit", *_LABELS, "chosen", "correct", "status"]]
