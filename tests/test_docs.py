"""The code in the README, the docs and the examples runs."""

import doctest
import inspect
import re
import shutil
import sys

import nbformat
import pytest

import online_agents
import online_games as og
from api_links import links_in
from catalogue import ROOT, blocks, python
from online_games.core.spaces.observations import Observer

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), ROOT / "CHANGELOG.md"]
GUIDES = sorted((ROOT / "docs" / "guides").glob("*.md"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_python_sessions_print_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert attempted and not failed


@pytest.mark.slow
@pytest.mark.parametrize("page", [PAGES[0], *GUIDES], ids=lambda page: page.name)
def test_the_readme_and_the_guides_run_as_scripts_and_print_what_they_show(page, tmp_path):
    (tmp_path / "script.py").write_text("\n".join(blocks(page, "python")))
    printed = iter(line.split() for line in python("script.py", cwd=tmp_path).stdout.splitlines())
    shown = "".join(blocks(page, "text")).splitlines()
    assert shown and [line for line in shown if line != "…" and line.split() not in printed] == []
    for name in re.findall(r'"(\w+\.(?:png|pdf|csv|json|tex|html))"', (tmp_path / "script.py").read_text()):
        assert (tmp_path / name).stat().st_size > 100


@pytest.mark.slow
def test_the_guides_commands_run(cli, tmp_path, monkeypatch):
    training, comparing = (
        ROOT / "docs" / "guides" / f"{name}.md" for name in ("train-an-adversary", "compare-with-soa")
    )
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    (tmp_path / "mine.py").write_text(blocks(training, "python")[0])
    assert re.search(r"MovingCut +15 +15 +15", cli(blocks(training, "sh")[0].removeprefix("online-games")))
    assert re.search(r"intervals-learner +5 +0", cli(blocks(comparing, "sh")[0].removeprefix("online-games")))
    assert (tmp_path / "eleven.pdf").exists()
    del sys.modules["mine"]


@pytest.mark.slow
def test_the_notebook_runs_with_a_picture_at_each_step(tmp_path):
    shutil.copy(ROOT / "examples" / "online_learning.ipynb", tmp_path / "course.ipynb")
    python("-m", "jupyter", "execute", "--inplace", tmp_path / "course.ipynb", cwd=tmp_path)
    pictures = []
    for cell in nbformat.read(tmp_path / "course.ipynb", nbformat.NO_CONVERT).cells:
        if cell.source.startswith("## "):
            pictures.append(0)
        elif pictures:
            pictures[-1] += sum("image/png" in output.get("data", {}) for output in cell.get("outputs", ()))
    assert len(pictures) >= 6 and all(pictures)


def test_the_command_on_the_page_of_orders_runs_a_users_model(cli, tmp_path, monkeypatch):
    page = ROOT / "docs" / "orders.md"
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    (tmp_path / "mine.py").write_text(blocks(page, "python")[0])
    (tmp_path / "patients.csv").write_text("id,outcome,age\na,ill,70\nb,well,30\nc,ill,61\nd,well,45\n")
    assert "the order found" in cli(blocks(page, "sh")[0].removeprefix("online-games"))
    assert len(list((tmp_path / "found").iterdir())) == 3
    del sys.modules["mine"]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name)
def test_commands_print_the_lines_that_they_show(page, cli):
    for session in "".join(blocks(page, "console")).split("$ online-games ")[1:]:
        command, *shown = session.splitlines()
        printed = [line.split() for line in cli(command).splitlines()]
        assert [line for line in shown if line != "…" and line.split() not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        pytest.param("find_hard_sequence", r"forced 6 mistakes; the most possible is 6", marks=pytest.mark.slow),
        pytest.param("compare_with_soa", r"soa +3 +0\ncautious +5 +2 .*\ntrained +3 +0", marks=pytest.mark.slow),
        pytest.param("recurrent_learner", r"soa +3 +0\ntrue labels +[456] .*\nhardened +3 +0", marks=pytest.mark.slow),
        pytest.param("bandit_ppo", r"PPO: about (9|1\d)\.\d\s+a fixed table: about 7", marks=pytest.mark.slow),
        pytest.param("counterexamples", r"before: 8.0\s+after: 3.0", marks=pytest.mark.slow),
        ("log_loss", r"regret: 2.530876, exact: True"),  # ln(4⁵⁰ / C(100, 50)), on the sequence of zeros
        ("transductive", r"6\] forces 1.0\s+.*6\] forces 3.0"),
        ("contextual_bandit", r"force 4.0"),  # two wrong arms in each context
        pytest.param("check_hedge", r"(?s)^refuted.*by round 8,.*\nproved", marks=pytest.mark.slow),
        pytest.param("order_ppo", r"untrained: 6.0\s+PPO: (3[5-9]|4\d).0\s+greedy: 40.0", marks=pytest.mark.slow),
        ("sweep", r"soa +7 +1\.\d+ +0\.\d+ +150"),
        pytest.param("plain_sb3", r"forced [23] mistakes; the most possible is 3", marks=pytest.mark.slow),
    ],
)
def test_examples(name, expected, tmp_path):
    assert re.search(expected, python(ROOT / "examples" / f"{name}.py", cwd=tmp_path).stdout)


def test_the_api_page_has_every_public_name_with_its_own_arguments():
    links = list(links_in((ROOT / "docs" / "api.md").read_text()))
    listed = [link.target for link in links]
    modules = og, og.envs, online_agents
    assert [name for module in modules for name in module.__all__ if getattr(module, name) not in listed] == ["envs"]
    for link in (link for link in links if link.arguments):
        parameters = inspect.signature(link.target).parameters
        assert link.arguments == [name for name in parameters if name in link.arguments], link.name


def test_the_api_page_links_to_the_layout_of_every_observation():
    listed = [link.target for link in links_in((ROOT / "docs" / "api.md").read_text())]
    kinds = [Observer]
    for kind in kinds:
        kinds += [each for each in kind.__subclasses__() if each.__module__.startswith("online_games.")]
    assert [kind for kind in kinds[1:] if kind not in listed and not kind.__name__.startswith("_")] == []


def test_the_page_on_users_games_quotes_the_example():
    (quoted,) = blocks(ROOT / "docs" / "own-game.md", "python")
    assert quoted in (ROOT / "examples" / "multiclass.py").read_text()
