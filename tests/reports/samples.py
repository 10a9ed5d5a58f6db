"""Synthetic reports and analyses that use every part of the page."""

import numpy as np
import pandas as pd

from audit.core.report_data.analysis import Analysis, Verdict
from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.report_data.findings import (
    CheckDoc,
    CheckResult,
    ClaimResult,
    Diff,
    Finding,
    Location,
    Report,
    ReportedResult,
    WaiverResult,
)
from audit.core.report_data.provenance import (
    DataInfo,
    FileInfo,
    GroupInfo,
    Provenance,
    ReleaseInfo,
    RunInfo,
    Understanding,
)
from reports.review import Review

HOSTILE = {
    "html": '<script>window.hit=1</script><img src=//example.invalid/x onerror="hit=1"></svg></title>&lt;',
    "markdown": "![a](https://example.invalid/x) [b](/c) **d** _e_ ~~f~~ | `g @name #12 www.example.invalid",
    "blocks": "# one\n\n- two\n```\n> three\n| a | b |\n|---|---|",
    "rich": "[bold red]loud[/bold red] [/nothing] [link=https://example.invalid]x[/link] :smile:",
    "escapes": "\x1b[2J\x1b]8;;https://example.invalid\x07x\x9b31m\r\x00",
    "bidi": "safe\u202egpj.exe\u2066",
    "surrogates": "caf\udce9\ud800",
    "formula": '=HYPERLINK("https://example.invalid","x")',
    "template": "{{ 7 * 7 }} {% raw %} {0}",
}
ACTIVE_CHARACTERS = "\x1b\x07\x9b\r\x00\u202e\u2066"


def provenance(label="alpha", **release):
    fields = {"name": label, "source": f"releases/{label}", "commit": "c0ffee" * 6 + "abcd", "files": 12}
    group = GroupInfo(
        name=label,
        origin="guessed",
        files=9,
        sample=f"results/{label}.csv",
        reading=f"one row an answer, from column {label}",
        evidence=[f"stored scores of {label} recompute"],
        doubts=[f"line 4 of {label} may be a score"],
    )
    unread = FileInfo(
        status="unreadable", reason=f"{label} is cut short", count=3, look_like_results=True, paths=[label]
    )
    return Provenance(
        release=ReleaseInfo(**fields | {"notices": [f"{label} is not the pinned commit."]} | release),
        data=DataInfo(runs=40, answers=2400, models=[label, "beta"]),
        understanding=Understanding(groups=[group], not_read=[unread], share=0.75),
        incomplete=[f"3 files of {label} were left unread"],
        run=RunInfo(command=f"audit check {label}", created="2030-01-01", versions={"trait-audit": "1.0"}),
    )


def finding(number=0, label="alpha", **fields):
    usual = {
        "check": "icc-survivors",
        "severity": "error",
        "fingerprint": f"{number:016x}",
        "cause": "Cells stay below the threshold",
        "message": f"{label} in cell-{number} has an ICC of 0.56.",
        "subject": {"model": label, "event": None},
        "observed": 0.56,
        "expected": ">= 0.8",
        "working": f"(MSR - MSE) / MSR for {label}",
        "table": [["trait", "run 1"], [label, "36"]],
        "locations": [Location(path=f"results/{label}.csv", line=7, excerpt=label)],
    }
    return Finding(**usual | fields)


def checked(check, status, reason=None):
    doc = CheckDoc(
        family="data",
        summary=f"Summary of {check}.",
        method=f"Method of `{check}`.",
        consequence=f"Consequence of {check}.",
        remedy=f"Remedy for {check}.",
        question=f"Question of {check}?",
        ask=f"Ask about {check}?",
    )
    return CheckResult(check=check, status=status, examined=36, reason=reason, doc=doc)


def report(label="alpha", **fields):
    usual = {
        "checks": [
            checked("icc-survivors", "fail"),
            checked("licence", "fail"),
            checked("implied-runs", "fail"),
            checked("run-counts", "pass"),
            checked("duplicate-runs", "pass", f"{label} has one run"),
            checked("silent-defaults", "not_checked", "there are no replies"),
            checked("history-confound", "not_checked", "there are no replies"),
        ],
        "findings": [
            *(finding(number, label) for number in range(8)),
            finding(8, label, check="implied-runs", severity="warning", basis="derived", cause=label),
            finding(9, label, check="licence", cause="No licence", waiver=f"{label} is private"),
        ],
        "claims": [
            ClaimResult(id="runs", text=f"{label} runs", printed="3", recomputed="5", outcome="differs"),
            ClaimResult(id="mean", text="A mean", printed=label, outcome="not_checked", reason=label),
        ],
        "reported": [
            ReportedResult(id="low", outcome="reproduced", text=label, fingerprints=[f"{7:016x}"]),
            ReportedResult(id="copy", check="duplicate-runs", outcome="not_reproduced", text="A copied run"),
        ],
        "waivers": [
            WaiverResult(check="licence", reason=f"{label} is private", matched=1),
            WaiverResult(fingerprint="feedfeedfeedfeed", reason="Mended since", stale=True),
        ],
        "exhibits": figures(label)[:2],
    }
    return Report(**dict(provenance(label)) | usual | fields)


def effects(label="alpha"):
    return pd.DataFrame(
        {
            "model": pd.Series([label, label, "beta", "beta"], dtype=object),
            "version": ["published", "corrected"] * 2,
            "d": [-1 / 3, 0.25, 1.5, np.nan],
            "low": [-1.0, 0.0, 1.0, np.nan],
            "high": [0.5, 0.5, 2.0, np.nan],
            "reason": [None, None, None, "the SD is zero"],
        }
    )


def figures(label="alpha"):
    drawings = [
        Figure("dots", "d", "model", label, series="version", low="low", high="high", reference=0),
        Figure("heatmap", "d", "version", label, series="model", reference=0),
        Figure("bars", "d", "version", label, panel="model"),
    ]
    return [Table(figure.kind, f"Effects of {label}", effects(label), label, figure) for figure in drawings]


def analysis(label="alpha"):
    long = Table("long", "Every cell", pd.DataFrame({"cell": range(500), "icc": np.linspace(0, 1, 500)}))
    saved = Table("saved", "Too detailed", pd.DataFrame({"item": ["only-in-the-file"]}), shown=False)
    return Analysis(
        title=f"Effects on {label}",
        pipeline="contexts",
        headlines=[f"{label} moves least."],
        caveats=[f"{label} has one baseline."],
        verdicts=[Verdict("moves", f"{label} moves", "cannot tell", "An interval excludes 0", label)],
        sections=[Section("Validity", [label], [long, saved]), Section("Effects", [], figures(label))],
        settings={"seed": 0, "model": label},
    )


def review(label="alpha", **fields):
    return Review(report(label, **fields), analysis(label))


def diff(label="alpha"):
    return Diff(
        before=label,
        after="later",
        fixed=[finding(0, label, cause="Mended"), finding(1, label, cause="Mended")],
        new=[finding(2, label, cause="Fresh")],
        unchanged=[finding(3, label, cause="Standing")],
        not_rechecked=[finding(4, label, cause="Unknown")],
    )
