import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.core.manifest.claims import cells_of
from audit.core.manifest.files import parse_manifest, to_toml
from audit.core.papers import pdf
from audit.core.papers.claiming import add_paper_claims
from tests.support.miniature import release_of
from tests.support.pdfs import pdf_of

ROWS = [
    ["Model", "Openness", "Neuroticism"],
    ["gpt-heron", "3.40 ± 0.12", "-2.05"],
    ["llama-otter", "4.10 ± 0.30", "1.95"],
]
MARKDOWN = """# Scores

| Model | Openness | Neuroticism |
|---|--:|--:|
| `gpt-heron` | **3.40** $\\pm$ 0.12 | -2.05 |
| [llama-otter](x) | 4.10 ± 0.30 | 1.95 |
"""
HTML = (
    "<table><tr><th>Model<th>Openness<th>Neuroticism</table>".replace("<th>", "</th><th>")
    .replace("<tr></th>", "<tr>")
    .replace("</table>", "</th></tr>")
    + "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in ROWS[1:])
    + "</table>"
)
TABULAR = r"""\begin{tabular}{@{}lp{2cm}r@{}} \toprule
Model & Openness & \textbf{Neuroticism} \\ \midrule
\heron\cite{x} & \best{3.40} $\pm$ 0.12 & \cellcolor{blue!20}$-2.05$ \\[2pt] % 9.99
% gemini-vole & 1.00 & 2.00 \\
\texttt{llama-otter} & \textcolor{red}{4.10} $\pm$ 0.30 & 1.95\footnote{See 3.} \\ \bottomrule
\end{tabular}"""


def latex(body):
    macros = r"\newcommand{\heron}{gpt-heron}\newcommand{\best}[1]{\textbf{#1}}"
    return f"\\documentclass{{article}}\n{macros}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def read(files, **manifest):
    release = release_of(files, **manifest)
    add_paper_claims(release)
    return release


def named(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    release = release_of()
    add_paper_claims(release, path)
    return release


def grids(release):
    return [[cells_of(line) for line in claim.header + claim.rows] for claim in release.manifest.claims]


def gaps(release):
    return " ".join(gap for document in release.papers for gap in document.gaps)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("paper.md", MARKDOWN),
        ("paper.md", MARKDOWN.replace("\n", "\r\n").encode("utf-16")),
        ("paper.md", HTML),
        ("paper.tex", latex(TABULAR)),
        (
            "paper.tex",
            latex(f"\\iffalse {TABULAR.replace('3.40', '1.11')} \\fi {TABULAR}")
            + TABULAR.replace("3.40", "2.22"),
        ),
        ("paper.pdf", pdf_of(["Table 1: Scores of two models.", "", *ROWS])),
        ("paper.pdf", pdf_of([*ROWS, "", "Table 1: Scores of two models."])),
        (
            "paper.pdf",
            pdf_of([["RUNNING HEAD", "", "", "4"], "", "Table 1: Scores of two models.", "", *ROWS]),
        ),
    ],
    ids=["markdown", "utf-16", "html", "latex", "unprinted latex", "above", "below", "running head"],
)
def test_every_format_gives_the_same_table(tmp_path, name, content):
    assert grids(named(tmp_path / name, content)) == [ROWS]


def test_spanning_headings_and_labels_reach_every_cell():
    table = r"""\begin{table}\begin{tabular}{llcc}
    & & \multicolumn{2}{c}{Openness} \\ \cmidrule(lr){3-4} Model & Prompt & M & SD \\ \midrule
    \multicolumn{4}{l}{\emph{Open}} \\
    \multirow{2}{*}{otter} & plain & 3.1 & 0.2 \\ & warm & 3.5 & 0.4 \\
    \end{tabular}\caption{By \emph{prompt}.}\end{table}"""
    release = read({"main.tex": latex(table)})
    [claim] = release.manifest.claims
    assert (claim.text, claim.label_columns, claim.lines) == ("By prompt.", 3, [7, 7])
    assert grids(release)[0][0][3:] == ["Openness", "Openness"]
    assert claim.rows == ["Open | otter | plain | 3.1 | 0.2", "Open | otter | warm | 3.5 | 0.4"]


def test_an_included_table_points_into_its_own_file():
    [claim] = read(
        {"paper/main.tex": latex(r"\input{tables/one}"), "paper/tables/one.tex": TABULAR}
    ).manifest.claims
    assert (claim.path, claim.lines) == ("paper/tables/one.tex", [3, 5])


def test_a_release_is_spared_its_figures_and_the_pdf_of_its_latex():
    files = {"README.md": "", "paper/main.pdf": b"", "figures/paper_plot.pdf": b"", "results/a.pdf": b""}
    assert [one.path for one in read(files).papers] == ["README.md", "paper/main.pdf"]
    assert [one.path for one in read(files | {"paper/main.tex": latex("")}).papers] == [
        "README.md",
        "paper/main.tex",
    ]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.pdf", pdf_of(["Some words on a page of text"])[:200], "damaged"),
        ("a.pdf", b"<html>Not found</html>", "no PDF"),
        ("a.pdf", pdf_of([], []), "may be a scan"),
        ("a.pdf", pdf_of(*[[]] * 301), "301 pages are over the limit"),
        ("a.tex", latex(r"\input{a}"), "a.tex includes itself"),
        ("a.tex", "x" * (2 * 2**20 + 1), "over the limit of 2 MiB"),
        ("a.docx", "", "only LaTeX"),
    ],
    ids=["damaged", "no pdf", "scan", "huge pdf", "loop", "huge latex", "word"],
)
def test_an_unreadable_paper_is_refused_with_the_cause(tmp_path, name, content, why):
    with pytest.raises(AuditError, match=why):
        named(tmp_path / name, content)


def test_a_pdf_that_takes_too_long_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PDF_SECONDS", 0.001)
    with pytest.raises(AuditError, match="took over the limit"):
        named(tmp_path / "a.pdf", pdf_of(["Text"]))


def test_an_unreadable_paper_of_the_release_costs_only_itself():
    release = read({"README.md": MARKDOWN, "a.tex": latex(r"\input{b}"), "b.tex": r"\input{a}"})
    assert grids(release) == [ROWS]
    assert "a.tex was not read: a.tex includes itself" in gaps(release)


@pytest.mark.parametrize("name", ["../outside", "{folder}/outside.tex", "link"])
def test_nothing_outside_the_folder_is_opened(tmp_path, name):
    (tmp_path / "outside.tex").write_text(TABULAR)
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "outside.tex")
    release = named(tmp_path / "paper/a.tex", latex(f"\\input{{{name.format(folder=tmp_path)}}}"))
    assert not release.manifest.claims
    assert "outside its folder" in gaps(release)


def test_a_macro_that_grows_without_end_and_deep_braces_cost_only_their_table():
    deep = TABULAR.replace("1.95", "{" * 3000 + "1.95" + "}" * 3000)
    release = read({"a.tex": latex(r"\def\x{\x\x\x\x\x\x\x\x\x} \x" + f"\n\n{deep}\n\n{TABULAR}")})
    assert grids(release) == [ROWS]
    assert "nested too deeply" in gaps(release)


def test_a_correction_stands_until_the_paper_changes():
    written = to_toml(read({"README.md": MARKDOWN}).manifest).replace("-2.05", "2.05")
    claims = parse_manifest(written, "manifest.toml").model_dump()["claims"]
    [moved] = read({"README.md": f"\n\n{MARKDOWN}"}, claims=claims).manifest.claims
    assert (cells_of(moved.rows[0])[2], moved.lines) == ("2.05", [7, 8])
    changed = read({"README.md": MARKDOWN.replace("-2.05", "-2.50")}, claims=claims)
    assert grids(changed)[0][1][2] == "-2.50" and "read afresh" in changed.unused[0]
    assert grids(read({}, claims=claims))[0][1][2] == "2.05"


PIECES = [
    *"{}&$%|\n-[]^_#",
    "\\\\",
    "1.5",
    " a ",
    "\\multicolumn",
    "\\multirow{2}",
    "\\frac",
    "\\def\\a",
    "\\a",
    "p < .05",
    "t(3) = 2,",
    "\\midrule",
    "<td>",
    "<table><tr>",
    "|-|-|\n",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_claims_that_can_be_written_and_read_back(text):
    tabular = f"\\begin{{tabular}}{{ll}} a & b \\\\ c & 1.5 \\\\ {text} \\\\ d & 2.5 \\end{{tabular}}"
    manifest = read({"README.md": f"{text}\n\n{MARKDOWN}{text}", "a.tex": latex(tabular)}).manifest
    assert parse_manifest(to_toml(manifest), "manifest.toml") == manifest


@pytest.mark.parametrize(
    ("next_page", "gaps"),
    [
        (
            [[model, "3.10", "2.20"] for model in ("phi-4", "gemma-2", "qwen-2")],
            ["3 rows of figures on page 2 of paper.pdf belong to no table that was read"],
        ),
        ([["0.0", "0.5", "1.0"]] * 3, []),
    ],
    ids=["a table runs on", "a chart's ticks"],
)
def test_rows_of_figures_with_no_caption_are_listed(next_page, gaps):
    first = [
        "Table 1: Mean scores",
        ["Model", "Openness", "Warmth"],
        ["gpt-4o", "3.40", "2.10"],
        ["claude", "3.90", "2.60"],
    ]
    assert pdf.read_pdf("paper.pdf", pdf_of(first, next_page)).gaps == gaps
