"""A protocol, its models and their logs: plans the calls, makes them, and gives the results."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path

import pandas as pd

from audit.core.errors import AuditError
from audit.core.manifest.schema import Design
from audit.core.output.progress import progress
from audit.core.report_data.analysis import Analysis
from audit.core.wording import listed
from reanalysis.ablation.backends.address import base_url_of
from reanalysis.ablation.backends.base import Connection
from reanalysis.ablation.backends.providers import ignored_settings
from reanalysis.ablation.backends.registry import is_local, open_backend
from reanalysis.ablation.call_summary import call_summary
from reanalysis.ablation.calls import Unit
from reanalysis.ablation.estimate import estimate_calls
from reanalysis.ablation.folder import holds_replies
from reanalysis.ablation.log import FAILED, Log
from reanalysis.ablation.monitors import unusable
from reanalysis.ablation.plan import Plan
from reanalysis.ablation.prices import Budget, Price
from reanalysis.ablation.protocols.base import Protocol, Stored
from reanalysis.ablation.runner import Pace, Runner, Tally, unfinished
from reanalysis.ablation.settings import Settings
from reanalysis.ablation.side_by_side import side_by_side
from reanalysis.ablation.storing import manifest_of


@dataclass
class Study:
    design: Protocol
    settings: Settings
    # None for a dry run with no folder.
    out: Path | None

    @cached_property
    def units(self) -> list[Unit]:
        units = self.design.units(self.settings.seed)
        return [unit for position, unit in enumerate(units) if self.settings.shard.holds(position)]

    def plan(self, connections: Mapping[str, Connection], prices: Mapping[str, Price | None]) -> Plan:
        """For the models in `connections`."""
        estimates, measured, notes = {}, {}, {}
        for model in connections or [""]:
            log = self._log(model) if self.out and holds_replies(self.out) else None
            if log and (moved := set(log.units()) - {unit.name for unit in self.units}):
                raise AuditError(
                    f"With more runs, {listed(sorted(moved))} would belong to another shard. Merge the "
                    "shards, and extend the merged folder."
                )
            estimates[model] = estimate_calls(self.units, log, self.settings.max_tokens)
            calls = log.frame() if log else pd.DataFrame()
            if len(calls) and calls["output_tokens"].notna().any():
                measured[model] = float(calls["output_tokens"].astype(float).mean())
            notes[model] = self.design.power(calls if len(calls) else None)
            if model and not is_local(model):
                notes[model] += ignored_settings(
                    base_url_of(connections[model]), model, self.settings.temperature
                )
        first, *others = notes.values()
        if any(other != first for other in others):
            first = [f"{model}: {' '.join(lines)}" for model, lines in notes.items()]
        return Plan(estimates, prices, measured, first)

    def ask(
        self,
        connections: Mapping[str, Connection],
        prices: Mapping[str, Price | None],
        pace: Pace,
        plan: Plan,
    ) -> Tally:
        """Each endpoint is tried first, so that a fault in the last shows before the first is paid for."""
        tally = Tally()
        tried = [model for model in connections if not is_local(model)] if len(connections) > 1 else []
        for model, is_trial in [
            *((model, True) for model in tried),
            *((model, False) for model in connections),
        ]:
            price = prices[model]
            budget = (
                Budget(pace.max_cost, price, tally.spent) if pace.max_cost is not None and price else None
            )
            connect, done = partial(open_backend, model, connections[model]), count(1)
            total, reused = plan.estimates[model].calls, tally.reused
            with progress(f"Asking {model}") as update:
                runner = Runner(
                    self.settings.with_models([model]),
                    self._log(model),
                    connect,
                    pace,
                    lambda: update(next(done), total),  # noqa: B023
                    budget,
                    tally,
                )
                runner.run(self.units, is_trial)
            if is_trial:
                # The full pass finds the trial's calls in the log, and they are not to be counted twice.
                tally.reused = reused - runner.answered
            if tally.fatal:
                raise tally.fatal
            if tally.stopped:
                break
        tally.reused = max(tally.reused, 0)
        return tally

    def missing(self, models: list[str]) -> list[str]:
        lacking = {
            model: unfinished(self.units, self._log(model), self.settings.max_tokens) for model in models
        }
        return [
            f"For {model}, the logs of {listed(units)} lack calls. Merge the other shards too, or finish "
            "this folder with the run's command, less --shard."
            for model, units in lacking.items()
            if units
        ]

    def results(self) -> tuple[Analysis, Stored, list[str]]:
        """The report, the release, and a sentence on each model whose replies are of no use."""
        analyses, useless = {}, []
        stored = Stored(manifest_of(self.settings, Design(), []), {})
        for model in self.settings.models:
            calls, own = self._log(model).frame(), self.settings.with_models([model])
            if calls.empty:
                continue
            analysis, summary = self.design.analyse(calls, own), call_summary(calls, own)
            analysis.caveats += summary.caveats
            analysis.sections += summary.sections
            analyses[model] = analysis
            release = self.design.store(calls, own)
            stored = Stored(
                release.manifest.model_copy(update={"title": stored.manifest.title}),
                stored.files | release.files,
            )
            if problem := unusable(calls.loc[calls["status"] != FAILED, "status"]):
                useless.append(f"The replies of {model} are unusable: {problem}")
        analysis = (
            side_by_side(analyses)
            if analyses
            else Analysis("Ablation", "ablation", ["This folder holds no call."])
        )
        # `check` and `reanalyze` repeat the gate's verdicts.
        stored.manifest.paper.caveats = analysis.headlines[: len(analyses) or 1]
        if (shard := self.settings.shard).of > 1:
            analysis.caveats.insert(0, f"This is shard {shard}. `audit ablate merge` joins the shards.")
        shown = {"protocol", "seed", "temperature", "max_tokens", "reasoning"}
        analysis.settings |= self.settings.model_dump(include=shown, exclude_none=True)
        analysis.settings["model"] = ", ".join(self.settings.models)
        return analysis, stored, useless

    def _log(self, model: str) -> Log:
        return Log(self.out or Path(), self.settings.models.index(model))
