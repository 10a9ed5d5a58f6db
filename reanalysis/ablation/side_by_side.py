"""Joins the reports of several models into one."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from audit.core.report_data.analysis import Analysis
from audit.core.report_data.exhibits import Section, Table


def side_by_side(analyses: Mapping[str, Analysis]) -> Analysis:
    """Every table gains a `model` column. Each model's first headline, the gate's verdict, stays in front."""
    first = next(iter(analyses.values()))
    headlines = {model: analysis.headlines for model, analysis in analyses.items()}
    titles = dict.fromkeys(section.title for analysis in analyses.values() for section in analysis.sections)
    return replace(
        first,
        headlines=[
            *_under_model_names({model: lines[:1] for model, lines in headlines.items()}, share=False),
            *_under_model_names({model: lines[1:] for model, lines in headlines.items()}, share=False),
        ],
        caveats=_under_model_names({model: analysis.caveats for model, analysis in analyses.items()}),
        sections=[_section(title, analyses, share=at > 0) for at, title in enumerate(titles)],
    )


def _under_model_names(lines: Mapping[str, list[str]], share: bool = True) -> list[str]:
    """Each line under its model's name. With `share`, one that holds for all is said once."""
    said = (
        line
        if len(lines) == 1 or (share and all(line in other for other in lines.values()))
        else f"{model}: {line}"
        for model, own in lines.items()
        for line in own
    )
    return list(dict.fromkeys(said))


def _section(title: str, analyses: Mapping[str, Analysis], share: bool) -> Section:
    paragraphs: dict[str, list[str]] = {model: [] for model in analyses}
    tables: dict[str, dict[str, Table]] = {}
    for model, analysis in analyses.items():
        for section in (section for section in analysis.sections if section.title == title):
            paragraphs[model] += section.paragraphs
            for table in section.tables:
                tables.setdefault(table.name, {})[model] = table
    return Section(
        title, _under_model_names(paragraphs, share), [_table(by_model) for by_model in tables.values()]
    )


def _table(by_model: Mapping[str, Table]) -> Table:
    first = next(iter(by_model.values()))
    frame = pd.concat(
        [table.frame.assign(model=model) for model, table in by_model.items()], ignore_index=True
    )
    figure = first.figure
    if figure and len(by_model) > 1 and "model" not in (figure.series, figure.panel):
        figure = replace(figure, panel="model") if figure.series else replace(figure, series="model")
    return replace(first, frame=frame[["model", *frame.columns.drop("model")]], figure=figure)
