"""Finds reported tests, such as `t(28) = 2.20, p = .036`, and p-values that cannot be."""

import re
from collections.abc import Iterator
from typing import Any

from audit.core.papers.layout import Layout
from audit.core.printed import figure_in

_WHOLE = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,3}(?!\d)|\d{1,12})"
_NUMBER = rf"-? ?(?:{_WHOLE}(?:\.\d{{1,20}})?|\.\d{{1,20}})"
_POWER = r"(?:[eE]| ?[×x·*] ?10 ?\^?)\(?([-+] ?\d{1,3})\)?"
_DF = r"\d{1,12}(?:\.\d{1,6})?"
_RELATION = r" ?(<=|>=|[=<>≤≥]) ?"
# A number that goes on, as `0,05`, `10^-3`, `5%` and `1/3` do, is not read.
_P = (
    r"(?<![\w-])([pP])(?:[- ]?val(?:ue)?|_? ?\(?(adj|corr|holm|bonf|fdr|BH|FDR)\w{0,9}\.?\)?)?"
    rf"{_RELATION}({_NUMBER})(?:{_POWER})?(?![\d^%/]|[.,]\d| ?[×·]|[eE][-+]?\d)"
)
_KINDS = {
    "t": rf"t ?[(\[_] ?(?:df ?= ?)?(?P<t>{_WHOLE}(?:\.\d{{1,6}})?) ?[)\]]?",
    "F": rf"F ?_?[(\[]? ?(?P<F>{_DF} ?, ?{_WHOLE}(?:\.\d{{1,6}})?) ?[)\]]?",
    "r": rf"r ?\( ?(?:df ?= ?)?(?P<r>{_WHOLE}) ?\)",
    "chi2": rf"(?:Δ? ?[χXx𝜒G] ?\^? ?[2²]|[cC]hi(?:-?squared?| ?[_^]?[2²])|H"
    r"|Q(?:_?-?(?i:[wbtem]|within|between|total|error|model))?)"
    rf" ?\( ?(?:df ?= ?)?(?P<chi2>{_DF})(?: ?, ?[Nn] ?= ?{_WHOLE})? ?\)",
    "z": r"(?P<z>)[zZ]",
}
_STATISTIC = re.compile(
    rf"(?<![\w^-])(?:{'|'.join(_KINDS.values())})(?P<relation>{_RELATION})(?P<value>{_NUMBER})(?!\d|\.\d)"
)
# Some publishers' fonts give other characters for the signs: `t(9) ¼ 2.1, p b .05` and `t(9) p 2.1, p ! .05`.
_MISREAD_SIGNS = {
    "[−–]": "-",
    r" (?:¼|1⁄4) (?=-?\.?\d)": " = ",
    r"(?:(?<=\d\))|(?<=, p)|(?<=, N)) p (?= ?-?\.?\d)": " = ",
    r"(?<=, p) ?[b!] ?(?=0?\.\d)": " < ",
    r"(?<=, p) ?N ?(?=0?\.\d)": " > ",
    r"(?<=p [<=>] \.) (?=\d)": "",
}
# As programs print a test: `t = 2.2, df = 28, p-value = 0.036`, or `t-statistic: 2.2 Degrees of freedom: 28`.
_AS_PRINTED_BY_A_PROGRAM = re.compile(
    rf"(?<![\w^-])(?P<name>t|[Xχ]-squared|[cC]hi-squared?)(?:[- ](?:statistic|value))? ?[=:] ?"
    rf"(?P<value>{_NUMBER})[,;]? (?:df|[dD]egrees of [fF]reedom(?: \(df\))?) ?[=:] ?(?P<df>{_DF})"
    r"[,;]? [pP](?:-value)? ?(?P<relation>[=:<>])"
)
# An effect size may stand between a statistic and its p.
_THEN_P = re.compile(rf" ?[,;] ?(?:(?:d|g|MSE|η\S{{0,6}}) ?= ?{_NUMBER} ?[,;] ?)?(?:{_P}|(n\.?s\b|NS\b))")
_BARE_P = re.compile(_P)
_ONE_SIDED = re.compile(r"\b(?:one|1|single)[- ]?(?:sided|tailed)|\bdirectional\b", re.IGNORECASE)
_CORRECTED = re.compile(
    r"bonferroni|\bholm\b|benjamini|\bFDR\b|false discovery|tukey|[sš]id[aá]k|scheff[eé]|dunnett"
    r"|games.howell|greenhouse.geisser|huynh|(?:corrected|adjusted) (?:p\b|for multiple)"
    r"|p.values? \w+ (?:corrected|adjusted)|multiple (?:comparisons|testing)",
    re.IGNORECASE,
)
_RESAMPLED = re.compile(
    r"permutation|bootstrap|randomi[sz]ation test|monte carlo|exact test|spearman", re.IGNORECASE
)
_ABOUT_TESTS = re.compile(r"significan|correlat|\btests?\b|\beffect|\bdiffer", re.IGNORECASE)
_SIGNS = {"<=": "<", "≤": "<", ">=": ">", "≥": ">"}
# How many characters on either side of a test count as near it.
_NEAR = 200


def allowances(text: str) -> list[str]:
    """What a paper says anywhere about its tests."""
    return [
        name
        for name, words in {"one-sided": _ONE_SIDED, "corrected": _CORRECTED}.items()
        if words.search(text)
    ]


def tests_in(text: str) -> Iterator[dict[str, Any]]:
    """The fields of a `test` claim for each. A p with no statistic is kept only if it is impossible."""
    for misread, sign in _MISREAD_SIGNS.items():
        text = re.sub(misread, sign, text)
    text, taken = _AS_PRINTED_BY_A_PROGRAM.sub(_in_apa_style, text), set()
    for statistic in _STATISTIC.finditer(text):
        if not (then := _THEN_P.match(text, statistic.end())):
            continue
        taken.add(then.end())
        kind = next(kind for kind in _KINDS if statistic[kind] is not None)
        # In mathematics, `z = 1, p = 2` and `t_1 = 0.5, p = 0.3` are no tests.
        if (not (then[6] or "." in then[4] or then[5]) and "(" not in statistic[0]) or re.match(
            r"t ?_ ?[0-2]\D", statistic[0]
        ):
            continue
        degrees = statistic[kind].split(",", 1) if kind == "F" else [statistic[kind]]
        resampled = _RESAMPLED.search(text, max(statistic.start() - _NEAR, 0), then.end() + _NEAR)
        yield {
            "text": text[statistic.start() : then.end()].strip(),
            "test": kind,
            "df": [df.strip().replace(",", "") for df in degrees if df],
            "value": _compared(statistic["relation"], statistic["value"]),
            "p": "ns" if then[6] else _compared(*then.groups()[2:5]),
            "allow": ["corrected"] * bool(then[2]) + ["resampled"] * bool(resampled),
        }
    for found in _BARE_P.finditer(text):
        p = _compared(*found.groups()[2:5])
        if found.end() not in taken and _is_an_impossible_p_value(found, p, text):
            yield {"text": found[0], "p": p}


def _in_apa_style(test: re.Match[str]) -> str:
    name = "t" if test["name"] == "t" else "χ2"
    return f"{name}({test['df']}) = {test['value']}, p {test['relation'].replace(':', '=')}"


def _is_an_impossible_p_value(found: re.Match[str], p: str, text: str) -> bool:
    """With no statistic, a p may be a pressure, an index or a power, so it must look like a p-value."""
    value = float(p.lstrip("<> ").replace(",", ""))
    if 0 <= value <= 1 or "." not in p or text[: found.start()].lower().endswith(("top ", "top_")):
        return False
    about_tests = _ABOUT_TESTS.search(text, max(found.start() - _NEAR // 2, 0), found.end() + _NEAR // 2)
    return "val" in found[0] or (found[1] == "p" and (-1 < value < 0 or (value < 2 and bool(about_tests))))


def _compared(relation: str, number: str, power: str | None = None) -> str:
    sign = _SIGNS.get(relation.strip(), relation.strip())
    number = (number + (f"e{power}" if power else "")).replace(" ", "")
    return number if sign == "=" else f"{sign} {number}"


def tests_in_table(layout: Layout) -> Iterator[tuple[int, dict[str, Any]]]:
    """With its row, each test in a cell, or in neighbouring columns for a statistic, its df and p."""
    headings = [re.sub(r"[- ]?(?:value|stat\w*)$", "", cell) for cell in layout.header[-1]]
    for index, row in enumerate(layout.rows):
        for cell in row:
            yield from ((index, test) for test in tests_in(cell))
        for column in (
            column for column, heading in enumerate(headings) if heading in ("p", "P") and column > 1
        ):
            cells = dict(zip(headings[column - 2 : column], row[column - 2 : column], strict=True))
            df = cells.pop("df", None)
            heading, cell = list(cells.items())[-1] if cells else ("", "")
            if figure := figure_in(cell):
                p = row[column] if row[column].startswith(("<", ">")) else f"= {row[column]}"
                written = (
                    f"{heading}{f'({df})' if df and heading not in 'zZ' else ''} = {figure.value}, p {p}"
                )
                yield from ((index, test) for test in tests_in(written) if "test" in test)
