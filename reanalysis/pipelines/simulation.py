"""The seeded simulation that tests the pipelines' intervals and tests against a known truth."""

import pandas as pd

from audit.core.errors import AuditError
from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Figure, Section, Table
from audit.core.wording import counted, listed
from reanalysis.pipelines.before_after import simulation as before_after
from reanalysis.pipelines.contexts import simulation as contexts
from reanalysis.pipelines.labels import names
from reanalysis.pipelines.options import Options
from reanalysis.pipelines.simulated import Row
from reanalysis.stats.multiplicity import ALPHA

STUDIES = 400
_FEWEST_STUDIES = 2


def simulate(seed: int = 0, studies: int = STUDIES) -> Analysis:
    """Each row's `met` says whether its requirement holds, and is null where it has none."""
    if studies < _FEWEST_STUDIES:
        raise AuditError(f"A Monte Carlo error needs {_FEWEST_STUDIES} studies or more, not {studies}.")
    seed = Options(seed).seed
    rows = [*contexts.rows(seed, studies), *before_after.rows(seed, studies)]
    table = pd.DataFrame(rows, columns=Row._fields).astype({"monte_carlo_error": float, "met": "boolean"})
    return Analysis(
        "Simulation",
        "simulation",
        _headlines(rows),
        ["All these data are synthetic. They test the methods, and say nothing about any model."],
        sections=[Section("Results", tables=[Table("simulation", "Every measure", table), _coverage(table)])],
        settings={"seed": seed, "studies": studies},
    )


def _headlines(rows: list[Row]) -> list[str]:
    required = [row for row in rows if row.requirement]
    missed = [f"{row.measure} ({row.design})" for row in required if not row.met]
    met = f"{len(required) - len(missed)} of {counted(len(required), 'requirement')} are met."
    return [met, f"Not met: {listed(missed)}."] if missed else [met]


def _coverage(table: pd.DataFrame) -> Table:
    rows = table[table["measure"].str.contains("coverage", case=False)]
    frame = rows[["observed"]].assign(interval=names(rows, ["measure", "design"]))
    figure = Figure(
        "dots", "observed", "interval", "Share of 95% intervals that hold the truth", reference=1 - ALPHA
    )
    return Table("coverage", "Coverage of 95% intervals", frame[["interval", "observed"]], figure=figure)
