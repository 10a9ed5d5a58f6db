"""Judging a paper's conclusions, each by a named rule that the report prints."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import TypeAdapter

from audit.core.errors import Undefined
from audit.core.manifest.schema import Conclusion
from audit.core.release import Release
from audit.core.report_data.analysis import Verdict
from audit.core.wording import listed

Outcome = Literal["holds", "does not hold", "cannot tell"]
Results = TypeVar("Results")


class Ruling(NamedTuple):
    outcome: Outcome
    evidence: str
    # The smallest effect that the rule's test finds four times in five, and what that is counted in.
    detectable: float = math.nan
    scale: str = "points of an item"


Rule = Callable[..., Ruling]


class Rulebook(Generic[Results]):
    """The rules of one pipeline.

    A rule takes the pipeline's results, then a conclusion's `settings` as annotated keyword-only arguments.
    Its docstring is the printed rule, with `{setting}` filled in. It raises `Undefined` if it cannot tell.
    """

    def __init__(self) -> None:
        self.rules: dict[str, Rule] = {}

    def include(self, other: "Rulebook[Any]", its_results: Callable[[Results], Any]) -> None:
        """Also judge by another book's rules."""

        def adapted(rule: Rule) -> Rule:
            return wraps(rule)(lambda results, **settings: rule(its_results(results), **settings))

        self.rules |= {name: adapted(rule) for name, rule in other.rules.items()}

    def rule(self, name: str) -> Callable[[Rule], Rule]:
        def register(function: Rule) -> Rule:
            self.rules[name] = function
            return function

        return register

    def judge(self, release: Release, results: Results) -> list[Verdict]:
        scope = "On these data, which may not be the paper's: " if release.off_pin else ""
        verdicts = []
        for conclusion in release.manifest.conclusions:
            wording, ruling = self._apply(conclusion, results)
            if guessed := release.guessed():
                why = f"The reading of the group {guessed[0]!r} is only guessed. Declare it in a manifest."
                ruling = Ruling("cannot tell", why)
            left_open = ruling.outcome == "cannot tell" and not math.isnan(ruling.detectable)
            said, detectable = scope + worded(ruling), float(ruling.detectable) if left_open else None
            verdicts.append(
                Verdict(conclusion.id, conclusion.text, ruling.outcome, wording, said, detectable)
            )
        return verdicts

    def _apply(self, conclusion: Conclusion, results: Results) -> tuple[str, Ruling]:
        name, rule = conclusion.rule, self.rules.get(conclusion.rule)
        if rule is None:
            known = listed(self.rules, most=len(self.rules)) or "none"
            why = f"The analysis that fits these data has no rule named {name!r}. It has: {known}."
            return name, Ruling("cannot tell", why)
        try:
            settings = _settings(rule, conclusion.settings)
        except (TypeError, ValueError) as error:
            return name, Ruling("cannot tell", f"The conclusion's settings do not fit its rule: {error}.")
        wording = f"{name}: " + " ".join((rule.__doc__ or "").split()).format_map(_spoken(settings))
        try:
            return wording, rule(results, **settings)
        except Undefined as why:
            return wording, Ruling("cannot tell", _sentence(str(why)))


def worded(ruling: Ruling) -> str:
    """The evidence and, where it leaves the conclusion open, what it could have shown."""
    if ruling.outcome != "cannot tell":
        return ruling.evidence
    if math.isnan(ruling.detectable):
        return f"{ruling.evidence} There is no smallest detectable effect, since no effect was tested."
    return (
        f"{ruling.evidence} The smallest detectable effect is about {ruling.detectable:.2g} {ruling.scale}."
    )


def decide(shown: bool, refuted: bool) -> Outcome:
    """A conclusion that is neither shown nor refuted stays open: no evidence for it is none against it."""
    if shown == refuted:
        return "cannot tell"
    return "holds" if shown else "does not hold"


def no_difference(low: float, high: float, margin: float | None) -> Outcome:
    """Judge "no difference" from a 90% interval, which is two one-sided tests at 5% (Schuirmann, 1987)."""
    if margin is None:
        raise Undefined('"no difference" needs an equivalence margin, and the conclusion states none')
    return decide(shown=-margin < low and high < margin, refuted=low > margin or high < -margin)


def _settings(rule: Rule, given: dict[str, Any]) -> dict[str, Any]:
    """Every setting of a rule, with its default where none is given, in the type that the rule declares."""
    parameters = list(inspect.signature(rule, eval_str=True).parameters.values())[1:]
    bound = inspect.Signature(parameters).bind(**given)
    bound.apply_defaults()
    settings = {}
    for parameter in parameters:
        value = bound.arguments[parameter.name]
        try:
            settings[parameter.name] = TypeAdapter(parameter.annotation).validate_python(value)
        except ValueError:
            raise ValueError(f"{parameter.name} cannot be {value!r}") from None
    return settings


def _spoken(settings: dict[str, Any]) -> dict[str, Any]:
    def speak(value: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{key} {speak(item) or 'none'}" for key, item in value.items()]
        if isinstance(value, list | tuple):
            return listed(value, most=len(value))
        return "(not stated)" if value is None else value

    return {name: speak(value) for name, value in settings.items()}


def _sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].removesuffix(".") + "."
