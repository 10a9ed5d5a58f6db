"""Unless marked, examples and verdicts are those of the R package statcheck (Nuijten and Epskamp)."""

import pytest

from audit.core.papers.claiming import add_paper_claims
from tests.support.miniature import findings, release_of, why_not_checked


def reporting(text, name="README.md"):
    release = release_of({name: text})
    add_paper_claims(release)
    return release


def severities(text):
    return [finding.severity for finding in findings("test-statistics", reporting(text))]


@pytest.mark.parametrize(
    "text",
    [
        *("t(28) = 2, p = .02", "t(28) = 2, p = .14", "t(28) = 2.2, p = .03", "t(28) = 2.20, p = .037"),
        *("Z = -2.42, p = 0.016", "t(28) = 2.0, p < .05", "t(28) = 2.2, p > .02", "t(28) < 2.2, p = .08"),
        *(
            "t(28) > 2.2, p = .02",
            "t(28) = 2.20, p = .018, one-tailed",
            "chi2(1, N = 11,455) = 16.78, p <.001",
        ),
        # As they come out of published PDFs, in statcheck's test materials.
        *("QBetween(1) = 14.59, p = .0001", "F(2, 726)=7.20, pb.001", "F(1, 127) p 6.36, p ! .05"),
        *("t(191) ¼ 8.22, p < . 001", "t(43) p .50, NS"),
        # Ours. statcheck flags the last one unless it is told not to.
        *("r(97) = .17, p = .084", "z = 5.00, p = 5.7 × 10^-7", "t(28) = 22.20, p = .000"),
    ],
)
def test_a_consistent_test_raises_nothing(text):
    assert severities(text) == []


@pytest.mark.parametrize(
    ("text", "p"),
    [
        # R's t.test(extra ~ group, sleep), and two that follow from printed tables of t and chi-square.
        ("t = -1.8608, df = 17.776, p-value = {}", "0.07939"),
        ("t-statistic: 2.093 Degrees of freedom (df): 19.0 p-value: {}", "0.050"),
        ("X-squared = 9.210, df = 2, p-value = {}", "0.010"),
    ],
)
def test_a_test_as_a_program_prints_it_is_read(text, p):
    assert severities(text.format(p)) == []
    assert len(severities(text.format("0.300"))) == 1


@pytest.mark.parametrize(
    "text",
    [
        *("t(28) = 2.20, p = .03", "F(2, 28) = 2.20, p = .15", "r(28) = .22, p = .26", "z = 2.20, p = .04"),
        *("chi2(28) = 22.20, p = .79", "Q(28) = 22.20, p = .79", "t(28) = -2.20, p = .03"),
        *("t(28) = 22.20, p < .000", "t(28) = 2.20, p = .01, one-tailed"),
    ],
)
def test_an_inconsistent_test_is_a_warning(text):
    assert severities(text) == ["warning"]


@pytest.mark.parametrize(
    "text",
    [
        *("t(28) = 1.20, p = .03", "t(28) = 2.20, p = .30", "t(28) = 2.20, ns", "t(28) = 2.20, p > .05"),
        *("Q(28) = 52.20, p = .06", "z = 2.20, p = .06"),
        # Ours.
        *("It differed (p = -.04).", "t(28) = 2.20, p = 1.03", "F(2, 28) = -2.20, p = .13"),
    ],
)
def test_a_wrong_decision_or_an_impossible_value_is_an_error(text):
    assert severities(text) == ["error"]


@pytest.mark.parametrize(
    "text",
    [
        "The rainfall index differed significantly, with P = 7.4.",
        "We sample with top-p = 1.5, and test the norm with p = 2.",
        "At z = 1, p = 2 the curve turns.",
        "It was significant (p < .05; see p. 12).",
        "t(28) = 2,20, p = 0,036",
    ],
)
def test_what_is_no_test_is_not_checked(text):
    assert "no test is reported" in why_not_checked("test-statistics", reporting(text))


def test_one_sided_and_corrected_tests_are_allowed_for():
    assert severities("t(28) = 2.20, p = .018") == ["note"]
    corrected = "We use Bonferroni's correction.\n\nHere t(28) = 2.20, p = {}."
    assert "may be corrected" in why_not_checked("test-statistics", reporting(corrected.format(".11")))
    assert severities(corrected.format(".001")) == ["warning"]


def test_latex_and_tables_are_read_and_one_cause_is_one_finding():
    paper = r"""\documentclass{article}\begin{document}
    First, $\chi^2(3) = 2.10$, $p < .05$. Then \textit{F}(2,~28)~=~9.10, \textit{p}~\textless~.001.

    \begin{tabular}{lrrr} Trait & $t$ & df & $p$ \\ O & 2.20 & 28 & .036 \\
    C & 1.20 & 28 & $<.001$ \end{tabular}\end{document}"""
    [finding] = findings("test-statistics", reporting(paper, "main.tex"))
    assert (finding.severity, finding.count, finding.out_of) == ("error", 2, 4)
    assert [place.line for place in finding.locations] == [1, 5]
