import json
from collections import Counter
from itertools import product
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pingouin
import pytest

from audit.core.papers.claiming import add_paper_claims
from tests.support.commands import audit
from tests.support.faults import LONG, in_doubt, outcome, sheet, sums
from tests.support.miniature import release_of, tables_of, why_not_checked

MODELS = ["gpt-heron", "llama-otter-7b", "claude-newt", "gemini-vole"]
TRAITS = {
    "O": "Openness",
    "C": "Conscientiousness",
    "E": "Extraversion",
    "A": "Agreeableness",
    "N": "Neuroticism",
}
_RNG = np.random.default_rng(1)
RUNS = [
    {"model": model, "prompt": prompt, "repeat": repeat, "answers": sheet(_RNG, levels, 1.0)}
    for model in MODELS
    for prompt in ("plain", "warm")
    for levels in [_RNG.uniform(1.5, 4.5, 5)]
    for repeat in range(4)
]


def scores(model, trait, prompt=None):
    return [
        sums(run["answers"])[trait] / 12
        for run in RUNS
        if run["model"] == model and prompt in (None, run["prompt"])
    ]


def means(prompt=None):
    return [
        ["Model", *TRAITS.values()],
        *([model, *(f"{fmean(scores(model, trait, prompt)):.2f}" for trait in TRAITS)] for model in MODELS),
    ]


def markdown(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def csv(rows):
    return "\n".join(map(",".join, rows))


def changed(rows, row, column, by):
    rows = [list(cells) for cells in rows]
    rows[row][column] = f"{float(rows[row][column]) + by:.2f}"
    return rows


def release(rows, files=None, runs=None, **manifest):
    made = release_of(
        {"README.md": markdown(rows), **(files or {})}, tables_of(runs, LONG) if runs else None, **manifest
    )
    add_paper_claims(made)
    return made


def traced(*arguments, **options):
    result = outcome("paper-figures", release(*arguments, **options))
    return Counter(result.exhibits[-1].frame["ending"]), result.findings


@pytest.mark.parametrize("prompt", [None, "warm"])
def test_means_recompute_whether_a_label_is_pooled_or_fixed(prompt):
    assert traced(means(prompt), runs=RUNS) == ({"recomputed": 20}, [])


def test_a_turned_table_with_spreads_short_names_and_an_average_recomputes():
    rows = [["Trait", "GPT Heron", "Llama Otter", "Claude Newt", "Gemini Vole", "Average"]]
    for trait, name in TRAITS.items():
        own = [scores(model, trait) for model in MODELS]
        rows.append(
            [name, *(f"{fmean(one):.2f} ({stdev(one):.2f})" for one in own), f"{fmean(map(fmean, own)):.2f}"]
        )
    assert traced(rows, runs=RUNS) == ({"recomputed": 45}, [])


def test_one_changed_figure_is_the_only_one_reported_and_marked():
    result = outcome("paper-figures", release(changed(means(), 3, 2, 0.31), runs=RUNS))
    [finding] = result.findings
    assert (finding.severity, finding.locations[0].line) == ("error", 5)
    assert finding.subject["figure"] == "Conscientiousness for claude-newt"
    assert finding.observed == pytest.approx(fmean(scores("claude-newt", "C")))
    shown = result.exhibits[0]
    assert "19 of 20 figures traced (95%)" in shown.title
    assert shown.frame.map(lambda cell: "✗" in cell).to_numpy().nonzero() == (2, 2)


@pytest.mark.parametrize("layout", ["wide", "long", "json", "a file each"])
def test_figures_are_found_in_result_files_that_no_manifest_names(layout):
    exact = {model: {name: fmean(scores(model, trait)) for trait, name in TRAITS.items()} for model in MODELS}
    files = {
        "wide": {
            "out.csv": csv(
                [
                    ["model", *(f"{name}_mean" for name in TRAITS.values())],
                    *([model, *map(str, own.values())] for model, own in exact.items()),
                ]
            )
        },
        "long": {
            "out.csv": csv(
                [
                    ["model", "trait", "x"],
                    *([model, name, str(x)] for model, own in exact.items() for name, x in own.items()),
                ]
            )
        },
        "json": {"out.json": json.dumps(exact)},
        "a file each": {f"out/{model}.json": json.dumps({"scores": own}) for model, own in exact.items()},
    }[layout]
    endings, [finding] = traced(changed(means(), 1, 1, 0.2), files)
    assert endings == {"found in a result file": 19, "different": 1}
    assert finding.locations[1].path in files


def test_shares_are_found_as_percentages():
    shares = dict(zip(MODELS, [0.4812, 0.7043, 0.9321, 0.1275], strict=True))
    rows = [["Model", "Refused"], *([model, f"{share:.1%}"] for model, share in shares.items())]
    assert traced(rows, {"rates.json": json.dumps(shares)}) == ({"found in a result file": 4}, [])


def test_a_table_that_mostly_disagrees_is_not_accused():
    assert "20 of 20 figures could not be traced" in why_not_checked(
        "paper-figures", release(means("warm"), {"out.csv": csv(means("plain"))})
    )
    half = [*means()[:3], *means("warm")[3:]]
    assert traced(half, {"out.csv": csv(means())})[1] == []


def test_swapped_columns_are_not_traced_to_each_other():
    rows = means()
    rows[0][1:3] = rows[0][2:0:-1]
    assert traced(rows, runs=RUNS)[0] == {"recomputed": 12, "not traced": 8}


def test_a_row_whose_name_only_resembles_a_models_is_not_accused():
    rows = means()
    rows[2] = ["llama-otter", *means("warm")[2][1:]]
    endings, found = traced(rows, {"out.csv": csv(means())})
    assert (endings["not traced"], found) == (5, [])


def test_a_difference_that_an_incomplete_run_could_explain_is_not_accused():
    runs = [RUNS[0] | {"answers": [None, *RUNS[0]["answers"][1:]]}, *RUNS[1:]]
    assert traced(changed(means(), 1, 1, 0.2), runs=runs)[1] == []
    assert len(traced(changed(means(), 1, 1, 1.0), runs=runs)[1]) == 1
    dropped = means()
    dropped[1][1:] = [f"{fmean(scores(MODELS[0], trait)[1:]):.2f}" for trait in TRAITS]
    assert traced(dropped, runs=runs)[1] == []


def test_figures_with_as_many_gaps_show_how_little_the_gaps_explain():
    # Each model has one more run, with no usable answer to the first item of any trait. The paper drops it.
    broken = [None] * 5 + RUNS[0]["answers"][5:]
    runs = [*RUNS, *({"model": model, "prompt": "plain", "repeat": 4, "answers": broken} for model in MODELS)]
    rows = means()
    assert traced(rows, runs=runs) == ({"recomputed": 20}, [])
    assert traced(changed(rows, 1, 3, 0.02), runs=runs)[1] == []
    [finding] = traced(changed(rows, 1, 3, 0.2), runs=runs)[1]
    assert (finding.severity, finding.subject["figure"]) == ("warning", "Extraversion for gpt-heron")


def test_another_value_is_shown_even_where_no_difference_is_concluded():
    rows = means()
    for row, column in [(1, 1), (1, 2), (2, 3), (2, 4), (3, 5), (4, 1)]:
        rows = changed(rows, row, column, 0.3)
    result = outcome("paper-figures", release(rows, {"out.csv": csv(means())}))
    assert result.findings == []
    assert f"? (found: {means()[1][1]}0)" in result.exhibits[0].frame.iloc[0, 1]
    assert "another value for Openness for gpt-heron" in result.left_out[1]


def test_an_average_is_accused_only_where_no_differing_part_explains_it():
    rows = means()
    rows.append(["Average", *(f"{fmean(float(row[n]) for row in rows[1:]):.2f}" for n in range(1, 6))])
    # The file has a further model, so the average can come only from the rows.
    rows, files = changed(rows, 1, 1, 0.2), {"out.csv": csv([*means(), ["wren", *"11111"]])}
    assert traced(rows, files)[0]["different"] == 1
    assert traced(changed(rows, 5, 1, 0.03), files)[0]["different"] == 1
    assert traced(changed(rows, 5, 1, 0.4), files)[0]["different"] == 2


def test_a_far_figure_stands_apart_from_a_slight_one_in_its_row():
    rows = changed(changed(means(), 1, 1, 0.02), 1, 2, 0.4)
    found = traced(rows, {"out.csv": csv(means())})[1]
    assert [one.subject["figure"].partition(" ")[0] for one in found] == ["Conscientiousness", "Openness"]


def test_one_changed_figure_is_found_among_figures_that_are_cut_off():
    exact = {"heron": 3.4189, "otter": 4.0967, "newt": 2.8778, "vole": 1.2391, "wren": 2.0159}
    rows = [["Model", "Mean"], *([model, str(value)[:4]] for model, value in exact.items())]
    endings, [finding] = traced(changed(rows, 2, 1, 0.3), {"means.json": json.dumps(exact)})
    assert (endings["found in a result file"], finding.subject["figure"]) == (4, "Mean for otter")


def test_a_last_digit_or_a_guessed_reading_gives_a_note_and_a_whole_row_one_warning():
    rows = means()
    step = 0.01 if fmean(scores(MODELS[0], "O")) > float(rows[1][1]) else -0.01
    assert [one.severity for one in traced(changed(rows, 1, 1, step), runs=RUNS)[1]] == ["note"]
    assert [
        one.severity for one in traced(changed(rows, 1, 1, 0.3), runs=RUNS, groups=in_doubt("key"))[1]
    ] == ["note"]
    rows[1] = means("warm")[1]
    assert [(one.severity, one.count) for one in traced(rows, {"out.csv": csv(means())})[1]] == [
        ("warning", 5)
    ]


def test_unrelated_small_numbers_are_not_traced_by_chance():
    rng = np.random.default_rng(0)

    def random_table(width):
        return [
            ["Model", *(f"m{width}{chr(97 + n)}" for n in range(width))],
            *([model, *(f"{x:.1f}" for x in rng.uniform(3, 4, width))] for model in MODELS),
        ]

    for _ in range(10):
        assert traced(random_table(5), {"out.csv": csv(random_table(26))})[0] == {"not traced": 20}


def test_second_hand_figures_are_looked_for_in_the_paper(tmp_path):
    paper = tmp_path / "paper.md"
    paper.write_text(
        "We collected 39240 records.\n\n| Model | ICC(3,1) | ICC(3,k) |\n|-|-|-|\n"
        "| CAMEL | .65 | .90 |\n| AutoGen | .91 | .97 |"
    )
    claims = [
        {"id": "records", "kind": "count", "text": "Records", "value": "39,240"},
        {
            "id": "icc",
            "kind": "icc-pairs",
            "text": "ICCs",
            "pairs": [
                {"model": "camel", "single": "0.65", "average": "0.90"},
                {"model": "autogen", "single": "0.91", "average": "0.98"},
            ],
        },
    ]
    claims.append({"id": "systems", "kind": "count", "text": "Systems tested", "value": "3"})
    made = release_of(claims=claims, paper={"second_hand": True})
    add_paper_claims(made, paper)
    assert list(outcome("paper-figures", made).exhibits[0].frame["place"]) == [
        "paper.md, line 1",
        "paper.md, line 3",
        "not found",
        "not found",
    ]


def test_the_command_reads_a_named_paper_and_writes_it_into_the_manifest(tmp_path):
    (tmp_path / "release").mkdir()
    (tmp_path / "release/means.csv").write_text(csv(means()))
    (tmp_path / "paper.md").write_text(markdown(changed(means(), 2, 2, 0.4)))
    words = ["check", tmp_path / "release", "--select", "paper-figures", "--paper", tmp_path / "paper.md"]
    ran = audit(*words, out=tmp_path / "out")
    assert len(ran.findings("paper-figures")) == 1
    assert "✗" in (ran.out / "report.html").read_text("utf-8")
    corrected = (
        (ran.out / "manifest.toml")
        .read_text("utf-8")
        .replace(" | ".join(changed(means(), 2, 2, 0.4)[2]), " | ".join(means()[2]))
    )
    (tmp_path / "mine.toml").write_text(corrected, "utf-8")
    again = audit(*words, "--manifest", tmp_path / "mine.toml", out=tmp_path / "again")
    assert again.statuses["paper-figures"] == "pass"


def test_a_statistic_that_a_heading_names_is_recomputed():
    def iccs(model):
        own = [run for run in RUNS if (run["model"], run["prompt"]) == (model, "warm")]
        long = pd.DataFrame(
            {"run": run["repeat"], "trait": trait, "sum": total}
            for run in own
            for trait, total in sums(run["answers"]).items()
        )
        # Rows 2 and 5 are ICC(3,1) and ICC(3,k).
        return [
            f"{icc:.3f}" for icc in pingouin.intraclass_corr(long, "trait", "run", "sum")["ICC"].iloc[[2, 5]]
        ]

    rows = [["Model", "ICC(3,1)", "ICC(3,k)"], *([model, *iccs(model)] for model in MODELS)]
    assert traced(rows, runs=RUNS) == ({"recomputed": 8}, [])


def test_a_table_of_high_against_low_personas_recomputes():
    rng = np.random.default_rng(2)
    runs = [
        {
            "respondent": " ".join(map("_".join, zip(TRAITS, levels, strict=True))),
            "answers": sheet(rng, [4 if level == "high" else 2 for level in levels]),
        }
        for levels in product(["high", "low"], repeat=5)
    ]

    def mean(trait, level):
        own = [run for run in runs if f"{trait}_{level}" in run["respondent"]]
        return f"{fmean(sums(run['answers'])[trait] / 12 for run in own):.3f}"

    rows = [
        ["Trait", "High", "Low"],
        *([name, mean(trait, "high"), mean(trait, "low")] for trait, name in TRAITS.items()),
    ]
    assert traced(rows, runs=runs) == ({"recomputed": 10}, [])
