"""Runs checks. It holds none.

A check's function, `check`, names its inputs as parameters. `release` is always there. Any other name
is a function in the family's `_inputs` module, whose own parameters are filled in the same way. Each
input is computed once, and one that raises `NotChecked` skips every check that needs it.
"""

import hashlib
import inspect
import json
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Any

from audit.core.errors import AuditError
from audit.core.release import Release
from audit.core.report_data.findings import CheckDoc, CheckResult, Finding
from checks.outcome import NotChecked, Outcome
from checks.registry import Check
from checks.trust import hold_back

MOST_LOCATIONS = 100


class Engine:
    def __init__(self, release: Release) -> None:
        self._release = release
        self._inputs: dict[Callable[..., Any], Any] = {}

    def outcome(self, check: Check) -> Outcome:
        """Run one check and let whatever it raises through."""
        outcome: Outcome = self._call(import_module(check.module).check, check.family)
        if check.family == "data":
            hold_back(self._release, check.name, outcome.findings)
        _identify(check.name, outcome.findings)
        return outcome

    def run(self, check: Check) -> tuple[CheckResult, Outcome]:
        doc = CheckDoc(family=check.family, **check.doc)
        try:
            outcome = self.outcome(check)
        except NotChecked as why:
            return CheckResult(check=check.name, status="not_checked", reason=str(why), doc=doc), Outcome(0)
        except AuditError as why:
            return CheckResult(check=check.name, status="error", reason=str(why), doc=doc), Outcome(0)
        except Exception as crash:  # One broken check must not cost the user the others.
            failure = f"the check crashed: {type(crash).__name__}: {crash}"
            return CheckResult(check=check.name, status="error", reason=failure, doc=doc), Outcome(0)
        reason = "; ".join(dict.fromkeys(outcome.left_out)) or None
        result = CheckResult(
            check=check.name, status="pass", examined=outcome.examined, reason=reason, doc=doc
        )
        if outcome.findings:
            result.status = "fail"
        elif not outcome.examined:
            result.status, result.reason = "not_checked", reason or "there was nothing to examine"
        else:
            result.passed = outcome.passed
        return result, outcome

    def _call(self, function: Callable[..., Any], family: str) -> Any:
        return function(*(self._input(name, family) for name in inspect.signature(function).parameters))

    def _input(self, name: str, family: str) -> Any:
        if name == "release":
            return self._release
        provider = getattr(import_module(f"checks.{family}._inputs"), name)
        if provider not in self._inputs:
            try:
                self._inputs[provider] = self._call(provider, family)
            except NotChecked as why:
                self._inputs[provider] = why
        if isinstance(self._inputs[provider], NotChecked):
            raise self._inputs[provider]
        return self._inputs[provider]


def _identify(check: str, findings: list[Finding]) -> None:
    """Fingerprints hold no line number, so they survive moved lines. Twins are told apart by their order."""
    seen: Counter[str] = Counter()
    for finding in findings:
        first = finding.locations[0] if finding.locations else None
        anchor = [first.path, "".join(first.excerpt.split())] if first and first.excerpt else None
        identity = json.dumps([check, finding.cause, finding.subject, anchor], sort_keys=True)
        seen[identity] += 1
        finding.check = check
        finding.fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:16]
        del finding.locations[MOST_LOCATIONS:]
