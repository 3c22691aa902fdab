"""Several seeds under one name, and the tables and figures for a paper."""

import csv
import math
import re
import shutil
import subprocess
import unicodedata
from dataclasses import replace
from xml.etree import ElementTree

import markdown
import matplotlib
import numpy as np
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from pytest import approx
from river import ensemble, linear_model

import online_games as og
from online_agents import compare, train
from online_agents.grading.cells import bracket, estimate_cell, grade_cell, rounded
from online_agents.grading.latex import latex_text
from online_agents.grading.markup import latex_table
from online_agents.grading.plots import _bar_label
from online_agents.grading.seeds import Spread
from online_games.core.records.grades import Grade

GAME = og.ClassificationGame("intervals:5", horizon=12)
SEEDS = ["halving", "halving:tie=1", "consistent"]  # whose worst cases are 4, 3 and 5
NAMES = [
    r"a_b & 50% #1 {x} ~y^2 $z$ \input{no}",
    "[1] *a* | `b` <i>c</i> &amp; ![d](e)",
    '*"q"--r !` η=0.5 é',
    r"www.example.org a\|b ~~c~~",
    r"[1, 2](f) \[3, 4]",
]
LETTERS = [
    char
    for char in map(chr, range(0x2000))
    if char.isalpha() and unicodedata.name(char, "").startswith(("LATIN", "GREEK"))
]


@pytest.fixture(scope="module")
def seeded():
    return compare(GAME, {"mine": SEEDS, "soa": "soa"}, ["random"], episodes=5, versus="soa")


@pytest.fixture(scope="module")
def oddly_named():
    return compare(GAME, dict.fromkeys(NAMES, "halving"), {NAMES[0]: "random"}, episodes=2, versus=NAMES[1])


@pytest.fixture(scope="module")
def qualified():
    """Seeds, a random learner with its estimates, and gaps over a grid of losses."""
    learners = {"mine": ["mwu", "ftl"], "mwu": "mwu", "ftl": "ftl"}
    return compare(og.ExpertsGame(2, 6, "pure"), learners, ["bernoulli"], episodes=9, budget=50_000, versus="ftl")


def test_seeds_have_a_mean_and_a_spread_and_each_stays_readable(seeded, tmp_path):
    mine = seeded.to_frame().iloc[0]
    keys = ["seeds", "worst_case", "worst_case_min", "worst_case_max", "worst_case_std", "worst_case_exact"]
    assert mine[keys].tolist() == [3, 4, 3, 5, 1, True] and "4 (3 to 5)" in str(seeded)
    assert mine["gap"] == approx(np.mean([og.attack(GAME, seed, versus="soa").score for seed in SEEDS]))
    assert seeded.to_frame("seeds")[["learner", "seed", "worst_case"]].to_numpy().tolist() == [
        ["mine", 0, 4],
        ["mine", 1, 3],
        ["mine", 2, 5],
        ["soa", 0, 3],
    ]
    assert seeded.to_frame("episodes").groupby(["learner", "seed"]).size().tolist() == [5] * 4
    assert og.play(GAME, SEEDS[2], seeded.grade("mine[2]").transcript).score == 5
    stored = seeded.to_dict()
    assert [player["worst_case"] for player in stored["players"]] == [4, 3, 5, 3]
    assert [(group["name"], group["worst_case_std"]) for group in stored["groups"]] == [("mine", 1)]
    seeded.save(tmp_path / "seeds.csv")
    rows = list(csv.DictReader((tmp_path / "seeds.csv").read_text().splitlines()))
    assert [rows[2][key] for key in ("name", "worst_case", "seeds_worst_case")] == ["mine[2]", "5.0", "4.0"]


def test_a_mix_of_exact_values_and_bounds_is_not_exact():
    game = og.ClassificationGame("intervals:48", 100)
    result = compare(game, {"mine": ["soa", "consistent"]}, [], budget=200_000)
    first, second = result.grade("mine[0]"), result.grade("mine[1]")
    assert first.exact and not second.exact and "bounds; 1 of 2 seeds exact" in str(result)
    row, (group,) = result.to_frame().iloc[0], result.to_dict()["groups"]
    assert row[["worst_case", "worst_case_std"]].isna().all() and not row["worst_case_exact"]
    assert group["worst_case"] is None and group["worst_case_max"] == second.upper
    assert group["worst_case_bounds"] == [(9 + second.lower) / 2, (9 + second.upper) / 2]


@pytest.mark.parametrize(
    "other",
    [
        Grade(3, 3 + 1.5e-9, "beam"),
        Grade(3, 3, "beam", caveat="a wrapper"),
        Grade(3, 3, "theorem", of_random_learner=True),
        Grade(3, 4, "0/1 losses", on_grid=True),
    ],
)
def test_one_seed_that_is_not_exact_leaves_the_mean_without_a_number(other):
    spread = Spread([Grade(3, 3, "search"), other])
    assert spread.mean.number is None and "bounds" in grade_cell(spread, says_exact=True).text
    assert grade_cell(spread).figure.startswith("[3, ")


def test_an_ensemble_is_one_learner_and_a_list_of_them_is_seeds():
    model = ensemble.VotingClassifier([linear_model.Perceptron(), linear_model.PAClassifier()])
    result = compare(GAME.replace(horizon=2), {"one": model, "two": (model, model)}, [], search=False)
    assert [player["name"] for player in result.to_dict()["players"]] == ["one", "two[0]", "two[1]"]


@pytest.mark.parametrize(
    ("learners", "versus", "message"),
    [
        ({"mine": []}, None, "empty"),
        ({"mine": SEEDS, "mine[1]": "soa"}, None, "rename one"),
        ({"mine": SEEDS}, "mine", r"name one, as 'mine\[0\]'"),
    ],
)
def test_unclear_lists_are_refused(learners, versus, message):
    with pytest.raises(og.InputError, match=message):
        compare(GAME, learners, versus=versus)


def test_the_default_frame_is_narrow_and_the_rest_can_be_had():
    result = compare(GAME, ["halving"], [])
    assert list(result.to_frame()) == [
        "learner",
        *(f"worst_case{part}" for part in ("", "_exact", "_lower", "_upper")),
        "distance",
    ]
    parts = ("", "_exact", "_method", "_capped", "_lower", "_upper")
    every = {key + part for key in ("worst_case", "value", "distance") for part in parts}
    assert set(result.to_frame(columns="all")) == {"learner", "first_slip_round", *every}


@pytest.mark.parametrize(
    "render",
    [
        MarkdownIt().enable(["table", "strikethrough"]).render,
        lambda text: markdown.markdown(text, extensions=["tables"]),
    ],
    ids=["commonmark", "python-markdown"],
)
def test_names_stay_text_in_markdown(oddly_named, render, tmp_path):
    oddly_named.save(tmp_path / "table.md")
    page = ElementTree.fromstring(f"<div>{render((tmp_path / 'table.md').read_text())}</div>")
    header, *rows = ([cell.text for cell in row] for row in page.iter("tr"))
    assert [row[:2] for row in rows] == [[name, "4"] for name in NAMES] and header[3] == f"gap over {NAMES[1]}"


def test_latex_has_a_row_for_each_name(seeded, oddly_named, tmp_path):
    seeded.save(tmp_path / "table.tex")
    assert "\nmine (3 seeds) & 4\\textsuperscript{a} & 1\\textsuperscript{b} & " in (tmp_path / "table.tex").read_text()
    assert "{a} Mean of 3 seeds, which range from 3 to 5.}" in (tmp_path / "table.tex").read_text()
    seeded.save(tmp_path / "table.tex", table="seeds")
    assert "\nmine{[}2{]} & 5 & 2 & " in (tmp_path / "table.tex").read_text()
    oddly_named.save(tmp_path / "table.tex")
    escaped = r"a\_b \& 50\% \#1 \{x\} \textasciitilde{}y\textasciicircum{}2 \$z\$ \textbackslash{}input\{no\} & 4"
    assert escaped in (tmp_path / "table.tex").read_text()
    with pytest.raises(og.InputError, match=r"\.tex or \.md"):
        seeded.save(tmp_path / "table.csv", table="means")


@pytest.mark.parametrize("table", ["grades", "seeds", "means"])
def test_a_papers_cell_is_a_number_or_a_bracket_and_each_note_stands_once(qualified, table, tmp_path):
    qualified.save(tmp_path / "t.tex", table=table)
    qualified.save(tmp_path / "t.md", table=table)
    _, _, body, below = (tmp_path / "t.tex").read_text().split("\\hline\n")
    cells = [cell for row in body.splitlines() for cell in row.removesuffix(r" \\").split(" & ")[1:] if cell]
    number, used = r"(?:\$-\$)?[\d.]+", set()
    for cell in cells:
        found = re.fullmatch(rf"(?:{number}|\{{\[\}}{number}, {number}\{{\]\}})(?:\\textsuperscript\{{(.*)\}})?", cell)
        assert found and (found[1] or "[" not in cell), cell
        used |= set(found[1].split(",") if found[1] else ())
    marks, notes = zip(*re.findall(r"\\textsuperscript\{(\w+)\} (.*)\} \\\\", below), strict=True)
    assert sorted(used) == list(marks) and len(set(notes)) == len(notes) and "Estimate" in below
    page = ElementTree.fromstring(
        f"<div>{markdown.markdown((tmp_path / 't.md').read_text(), extensions=['tables'])}</div>"
    )
    assert tuple(mark.text for mark in page.findall("p/sup")) == marks
    assert not re.search(r"\\\[[\d.]+, ", (tmp_path / "t.md").read_text())  # which MathJax would take for a formula
    assert [cell.text for row in page.iter("tr") for cell in row.findall("td")[1:] if cell.text] == [
        re.sub(r"\\textsuperscript.*|[{}$]", "", cell) for cell in cells
    ]


@pytest.mark.parametrize(
    ("grade", "figure", "note"),
    [
        (Grade(3, 3, "search", capped=True), "3", "Capped by the horizon"),
        (Grade(2.5, 4, "0/1 losses", on_grid=True), "2.5", "Only over 0/1 losses"),
        (Grade(3, 3, "beam", caveat="a wrapper"), "[3, 3]", "a wrapper"),
        (Grade(3, 4, "0/1 losses", on_grid=True, caveat="a wrapper"), "[3, 4]", "a wrapper"),
        (Grade(3, 3, "theorem", of_random_learner=True), "[3, 3]", "random"),
        (Grade(3, 3, "search", scope="against an oblivious adversary"), "3", "oblivious"),
        (Grade(2 / 3, 4 / 3, "beam"), "[0.666, 1.334]", "bound"),
    ],
)
@pytest.mark.parametrize("seeds", [1, 2])
def test_each_qualification_has_a_note(grade, figure, note, seeds):
    cell = grade_cell(Spread([grade] * seeds))
    assert cell.figure == figure and note in " ".join(cell.notes)
    assert (" 2 seeds" in " ".join(cell.notes)) == (seeds == 2)


def test_rounding_keeps_bounds_true():
    for lower in np.random.default_rng(0).normal(size=300) * np.logspace(-6, 8, 300):
        low, high = map(float, bracket(lower, lower).strip("[]").split(","))
        assert low - 1e-9 <= lower <= high + 1e-9 and high - low < 0.0011
    assert [rounded(each) for each in (-1e-12, 0.1 + 0.2, 4.0002, 0.000123, 1e6)] == [
        "0",
        "0.3",
        "4.000",
        "0.00012",
        "1000000",
    ]
    assert bracket(5 - 1e-12, np.inf) == "[5, inf]"
    assert grade_cell(Spread([Grade(4, 5, ""), Grade(5, 5, ""), Grade(5, 6, "")])).text.startswith(
        "≥ 4.666 (4 to 5), ≤ 5.334"
    )
    estimated = Grade(0, 9, "", of_random_learner=True, estimate=1.5, interval=(2 / 3, 7 / 3))
    assert "95% interval [0.666, 2.334]" in estimate_cell(Spread([estimated])).notes[0]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_long_note_does_not_widen_the_table(tmp_path):
    for name, caveat in (("a", "short"), ("b", "a long caveat " * 50)):
        cell = grade_cell(Spread([Grade(3, 4, "beam", caveat=caveat)]))
        (tmp_path / f"{name}.tex").write_text(latex_table("", ["learner", "worst-case mistakes"], [["mine", cell]]))
    body = "".join(rf"\setbox0\hbox{{\input{{{name}}}}}\typeout{{width \the\wd0}}" for name in "ab")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b"")
    short, long = map(float, re.findall(rb"width ([\d.]+)pt", done.stdout))
    assert short == long < 170


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("ϵ-greedy, ε-1", r"$\epsilon$-greedy, $\varepsilon$-1"),
        ("Αός", r"A$\acute{\mbox{o}}$$\varsigma$"),
        ("𝜂̂ ≥ -1", r"$\hat{\mbox{$\eta$}}$ $\geq$ $-$1"),
        ("Erdős Cafe\N{COMBINING ACUTE ACCENT}", "Erdős Café"),
        ("ệ", r"$\hat{\mbox{\d{e}}}$"),
        ("ą", r"{\fontencoding{T1}\selectfont \k{a}}"),
        ("Чай 茶 がく", "Чай 茶 がく"),
    ],
)
def test_latex_spells_letters_with_their_accents(name, latex):
    assert latex_text(name) == latex


def test_latex_leaves_only_letters_that_pdflatex_reads():
    left = {char for char in latex_text("".join(LETTERS)) if not char.isascii()}
    assert max(left) == "ž" and not left & set("ĄąĘęĮįŲųÐðÞþĐđŊŋĦħŦŧĸĿŀŉſ")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_without_packages(oddly_named, qualified, tmp_path):
    qualified.save(tmp_path / "e.tex")
    oddly_named.save(tmp_path / "a.tex")
    oddly_named.save(tmp_path / "b.tex", table="means")
    compare(og.ExpertsGame(2, 4), {"mine": ["mwu", "ftl"]}, [], search=False).save(tmp_path / "c.tex")
    rows = [[letter, f"{letter}\N{COMBINING CIRCUMFLEX ACCENT}"] for letter in LETTERS]
    (tmp_path / "d.tex").write_text("\n".join(latex_table("", ["ℓ₂ ≠ xᵀ √T «×»", "∞"], [row]) for row in rows), "utf-8")
    body = "\n\n".join(rf"\input{{{name}}}" for name in "abcde")
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0 and "Missing character" not in (tmp_path / "paper.log").read_text("latin-1")


def test_the_default_figure_leads_with_the_worst_cases(qualified):
    figure = compare(og.ExpertsGame(2, 4), ["mwu", "ftl"], episodes=2).plot()
    figure.draw_without_rendering()
    worst, means = figure.axes
    assert worst.bbox.x1 < means.bbox.x0 and worst.bbox.width > 2 * means.bbox.width
    assert worst.get_legend().get_texts()[0].get_text() == "value of the game: 0.75"
    assert [bool(bar.get_hatch()) for bar in worst.patches] == ["0/1" in text.get_text() for text in worst.texts]
    bounded = qualified.plot().axes[0]
    assert [bool(bar.get_hatch()) for bar in bounded.patches] == [True, True, False]
    assert ["≥" in text.get_text() for text in bounded.texts] == [True, True, False]
    assert "lower bound" in bounded.get_xlabel()


def test_a_comparison_draws_in_the_axes_given(seeded):
    figure = Figure()
    axes = figure.subfigures(1, 2)[0].subplots(2, 3)
    assert seeded.plot(ax=axes[0, :2]) is seeded.plot(kind="grades", ax=axes[1]) is figure
    assert len(figure.axes) == 6 and not figure.legends and not axes[0, 2].has_data()
    assert [line.get_ydata()[-1] for line in axes[0, 0].lines] == [4, 3, 5, 3]
    assert [bar.get_width() for bar in axes[1, 0].patches] == [4, 3]
    assert [line.get_xdata()[0] for line in axes[1, 0].lines[:3]] == [4, 3, 5]
    for wrong in (axes[0], axes[0, 0], [axes[0, 0]] * 2):
        with pytest.raises(og.InputError, match=r"2 in all \(hardest sequences; against random\)"):
            seeded.plot(ax=wrong)
    with pytest.raises(og.InputError, match="Matplotlib axes"):
        seeded.plot(ax=figure)


def test_names_stay_text_in_axes_of_the_users(tmp_path):
    name, figure = r"$\nothing$", Figure()
    result = compare(GAME, {name: "soa", "other": "halving"}, {name: "tree"}, episodes=2, versus=name)
    axes = figure.subplots(2, 3)
    result.plot(ax=axes[0, :2])
    result.plot(kind="grades", ax=axes[1])
    figure.savefig(tmp_path / "figure.svg")
    assert name in (tmp_path / "figure.svg").read_text() and matplotlib.rcParams["text.parse_math"]


@pytest.mark.parametrize(
    ("game", "learner", "adversary", "panels"),
    [
        (GAME, "soa", "tree", 3),
        (og.ClassificationGame("real-thresholds", 4), "consistent", "bisection", 3),
        (og.ExpertsGame(2, 4), "mwu", "cover", 3),
        (og.OrderGame("blobs:20"), "majority", "file-order", 2),
    ],
    ids=str,
)
def test_a_transcript_draws_in_the_axes_given(game, learner, adversary, panels):
    played, figure = og.play(game, learner, adversary), Figure()
    assert og.draw(played, ax=figure.subplots(panels)) is figure
    assert [axes.get_title().split() for axes in figure.axes] == [
        each.get_title().split() for each in og.draw(played).axes
    ]
    assert all(axes.has_data() for axes in figure.axes) and not figure.get_suptitle()


def test_a_run_draws_in_the_axes_given():
    run, axes = train(og.ClassificationGame("thresholds:3"), "adversary", "soa", steps=1), Figure().subplots()
    assert run.plot(ax=axes) is axes.figure and axes.lines[0].get_ydata()[0] == run.curve[0][1]


def test_bounds_are_never_rounded_inward():
    assert str(Grade(2 / 3, 4 / 3, "a search")) == "≥ 0.6666666, ≤ 1.333334 (bounds)"
    assert str(Grade(0.1 + 0.7, math.inf, "a search")) == "≥ 0.8, ≤ inf (bounds)"
    on_grid = Grade(0.62291, 2, "0/1 losses", on_grid=True)
    assert [grade_cell(Spread([on_grid] * seeds)).figure for seeds in (1, 2)] == ["0.622"] * 2
    assert _bar_label(on_grid) == "0.622 (0/1 losses)"
    assert _bar_label(replace(on_grid, caveat="it may differ")) == "≥ 0.622"


def test_what_a_grade_holds_for_is_said_in_every_form(tmp_path):
    game, scope = og.ExpertsGame(2, 3, losses="binary", feedback="bandit"), "against an adaptive adversary"
    result = compare(game, {"both": ["exp3", "exp3-ix"]}, [])
    (row,) = (line for line in str(result).splitlines() if line.startswith("both (2 seeds)"))
    assert row.count(scope) == 2  # the worst case, and its distance from the value
    assert scope in result.plot().axes[0].get_xlabel()
    result.save(tmp_path / "table.md")
    assert f"Holds {scope}." in (tmp_path / "table.md").read_text()
