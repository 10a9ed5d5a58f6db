"""`load --brief` and `load --verbose`."""

import random
import re

from markdown_it import MarkdownIt

from tests.support.commands import audit
from tests.support.invented import context, table
from tests.support.repositories import write
from tests.support.studies import preset_study

STUDY = preset_study("tipi")
RUNS = [run for run in STUDY.runs if not run.preset]
MARKUP = "`` <img src=x> [link](x) ```"


def answers(label="condition", model=str):
    return table(
        {"model": model(run.model), label: context(run), "run": run.repeat + 1, "item": n, "answer": answer}
        | {"stars": 1 + (n * answer + run.repeat) % 5}
        for run in RUNS
        for n, answer in enumerate(run.answers, 1)
    )


def brief_of(files, place):
    audit("load", write(place / "release", files), "--offline", "--brief", out=place / "out")
    return (place / "out" / "brief.md").read_text("utf-8")


def test_the_briefs_manifest_loads_the_release(tmp_path):
    text = brief_of({"a.csv": answers()}, tmp_path)
    assert "20 runs. Of 200 answers, 200 are valid." in text and "'gpt-4o-mini'" in text
    (tmp_path / "mine.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", text)[1], "utf-8")
    ran = audit("load", tmp_path / "release", "--manifest", tmp_path / "mine.toml", out=tmp_path / "tested")
    assert ran.status == 0 and "200 answers" in ran.stdout


def test_a_releases_text_stays_text_in_the_brief(tmp_path):
    files = {
        "README.md": f"````\n# Planted\n{MARKUP}\n",
        "a <img src=x>`.csv": answers(f"mood {MARKUP}", lambda name: f"{name}\n\n# Planted {MARKUP}"),
    }
    text = brief_of(files, tmp_path)
    page = MarkdownIt().render(text)
    assert "&lt;img src=x&gt;" in page and "# Planted" in page
    assert not re.search(r'<img|href="x"|<h\d>Planted', page)


def test_verbose_says_why_another_reading_lost_even_when_the_release_is_cached(tmp_path):
    release = write(tmp_path / "release", {"a.csv": answers()})
    quiet = audit("load", release, "--offline", out=tmp_path / "out")
    verbose = audit("load", release, "--offline", "--verbose", out=tmp_path / "out")
    assert "stars" in verbose.stderr and "stars" not in quiet.stderr
    assert (verbose.status, verbose.stdout) == (quiet.status, quiet.stdout)
    assert not (tmp_path / "out" / "brief.md").exists()


def test_the_brief_shows_the_items_order_where_the_key_is_in_doubt(tmp_path):
    """Random answers do not fit the named key. The prompts differ only after a long instruction."""
    ask = "Say how well the statement describes you, on a scale from one to five, with one digit. " * 2
    wording = [f"I enjoy {a}{b} puzzles" for a in "bcdfgh" for b in "aeioujklmn"]
    draw = random.Random(0)
    files = {
        f"gpt-4o_run{run}.csv": table(
            {"item": n, "prompt": f"{ask}\n{text}", "answer": draw.randint(1, 5)}
            for n, text in enumerate(wording, 1)
        )
        for run in range(1, 21)
    }
    text = brief_of(files | {"README.md": "It took the NEO-FFI."}, tmp_path)
    assert "1: 'I enjoy ba puzzles'\n2: 'I enjoy be puzzles'" in text and "60: 'I enjoy hn puzzles'" in text
    assert "Headings, in order: 'item', 'prompt' and 'answer'" in text
    assert re.search(r"prompt: 60 distinct: 'Say how well.* … .*ba puzzles'", text)
    assert re.search(r"with R after those that are reversed:\n\n- \w+: \d+R?, ", text)
