"""A review: answers to an editor's questions, and questions for the authors."""

from collections import Counter
from collections.abc import Iterator

from audit.core.report_data.analysis import Analysis, Verdict
from audit.core.report_data.exhibits import Section
from audit.core.report_data.findings import Report
from audit.core.wording import counted, listed
from reports import reading
from reports.outline import Cause, Outline
from reports.plain import sentence

MOST_QUESTIONS = 12
_VERDICTS = {
    "does not hold": ("does not hold", "do not hold"),
    "cannot tell": ("cannot be decided", "cannot be decided"),
    "holds": ("holds", "hold"),
}


class Review:
    def __init__(self, report: Report, analysis: Analysis) -> None:
        self.report, self.analysis, self.outline = report, analysis, Outline(report)
        order = list(_VERDICTS)
        self.verdicts = sorted(analysis.verdicts, key=lambda verdict: order.index(verdict.outcome))
        self.refuted = [verdict for verdict in self.verdicts if verdict.outcome == "does not hold"]
        self.measurement: list[Section] = [part for part in analysis.sections if part.about_measurement]
        self.effects: list[Section] = [part for part in analysis.sections if not part.about_measurement]
        self.results = [line for line in analysis.headlines if not line.endswith(tuple(analysis.measurement))]
        self.leading = {name: table for name, table in analysis.tables.items() if table.leading}

    @property
    def conclusions(self) -> str:
        if not self.verdicts:
            return "The paper's conclusions were not checked."
        outcomes: Counter[str] = Counter(verdict.outcome for verdict in self.verdicts)
        if set(outcomes) == {"cannot tell"}:
            stated = counted(len(self.verdicts), "stated conclusion")
            return f"None of {stated} can be decided from what was read."
        parts = [counted(outcomes[name], *verbs) for name, verbs in _VERDICTS.items() if outcomes[name]]
        tally = f"Of {counted(len(self.verdicts), 'conclusion')} tested, {listed(parts)}"
        # Without this, a few conclusions that hold would read as an all-clear for the paper.
        others = "" if self.refuted else " The paper may have others."
        return f"{reading.qualified(tally, self.report.release)}.{others}"

    @property
    def against_paper(self) -> list[Cause]:
        """The findings about what the paper or the release's result tables print."""
        docs = self.outline.docs
        return [
            cause
            for cause in self.serious
            if docs[cause.check].family == "paper" or cause.findings[0].bears_on == "figure"
        ]

    @property
    def figures(self) -> str:
        claims, problems = self.report.claims, len(self.against_paper)
        outcomes = {claim.outcome for claim in claims}
        if outcomes - {"not_checked"}:
            what = counted(len(claims), "reported number or table", "reported numbers and tables")
            compared = f"{what} against the data: {self.outline.claim_tally}."
        elif traced := [claim.recomputed for claim in claims if claim.recomputed]:
            compared = f"Its {counted(len(traced), 'table')} could not be fully traced to the data."
        else:
            compared = "No number from the paper was compared with the data."
        if not problems or "differs" in outcomes:
            return compared
        found = counted(problems, "finding concerns", "findings concern")
        return f"{compared} Below, {found} the authors' result files or statements."

    @property
    def measured(self) -> list[str]:
        if self.analysis.measurement:
            return self.analysis.measurement
        if not self.report.data.runs:
            return ["Not checked: no questionnaire answers were read."]
        return ["Not checked: the answers that were read are too few, or lack the scoring key, to tell."]

    @property
    def serious(self) -> list[Cause]:
        """The errors and warnings that concern the results."""
        return [cause for cause in self.outline.standing if cause.severity != "note" and not cause.is_upkeep]

    @property
    def questions(self) -> list[str]:
        """Each says what was seen and asks about it. None says why, or that anyone is at fault."""
        about_results = [*map(self._about_verdict, self.refuted), *map(self._about_cause, self.serious)]
        return [*about_results[:MOST_QUESTIONS], *self._about_the_reading(), *self._about_upkeep()]

    @property
    def before_sending(self) -> str:
        """Questions are pasted without the top of the page, so its cautions are repeated beside them."""
        release = self.report.release
        cautions = {
            "They rest on an automatic reading, so look at the evidence for each before you send it.": True,
            "The data are synthetic.": release.synthetic,
            "The files that were read may not be the authors' own.": reading.is_off_pin(release),
            "Check each figure that they quote against the paper.": any(
                cause.derived for cause in self.serious
            ),
        }
        return " ".join(caution for caution, applies in cautions.items() if applies)

    def _about_verdict(self, verdict: Verdict) -> str:
        data = "the data that we read" if reading.is_off_pin(self.report.release) else "the released data"
        return (
            f"We could not confirm from {data} that “{verdict.conclusion.rstrip('.')}”. "
            f"{sentence(verdict.evidence)} Which analysis supports this conclusion?"
        )

    def _about_cause(self, cause: Cause) -> str:
        first, others = cause.findings[0], len(cause.findings) - 1
        where = f" (See `{first.locations[0].path}`.)" if first.locations else ""
        more = f" We found {counted(others, 'more case')} of this kind." * bool(others)
        ask = self.outline.docs[cause.check].ask or "Could you comment on this?"
        return f"{sentence(first.message)}{where}{more} {ask}"

    def _about_the_reading(self) -> Iterator[str]:
        report = self.report
        unread = [files for files in report.understanding.not_read if files.look_like_results]
        unsure = [group.sample for group in report.understanding.groups if group.doubts and group.sample]
        if paths := [*unsure, *(files.paths[0] for files in unread if files.paths)]:
            examples = listed(f"`{path}`" for path in paths[:3])
            yield f"We were unsure how to read files such as {examples}. Could you describe their layout?"
        elif report.release.files and not (report.data.runs or report.data.attempts):
            yield "We found none of the models' answers in the release. Could you make them available?"

    def _about_upkeep(self) -> Iterator[str]:
        causes = [cause for cause in self.outline.standing if cause.is_upkeep and cause.severity != "note"]
        # A broken promise or a missing file is worth a question of its own.
        own = [cause for cause in causes if cause.severity == "error"]
        yield from map(self._about_cause, own[:3])
        lacking = [item.check for item in self.report.checklist if item.status == "no"]
        checks = [*lacking, *(cause.check for cause in causes if cause not in own)]
        if asks := list(dict.fromkeys(filter(None, (self.outline.docs[check].ask for check in checks)))):
            yield f"So that others can repeat the study: {' '.join(asks)}"
