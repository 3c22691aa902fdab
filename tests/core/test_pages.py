"""Transcripts as web pages and animations. The pages are read by headless Chromium, where it is installed."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import online_games as og
from multiclass import Staircase
from online_games.core.io.frames import html_table

NAME = "</script><img src=x onerror=alert(1)><!--"
GAMES = {
    "finite": (og.ClassificationGame("intervals:20", 50), "halving", "random"),
    "real": (og.ClassificationGame("real-thresholds", 5), "perceptron", "bisection"),
    "experts": (og.ExpertsGame(40, 5), "mwu", "bernoulli"),
    "bandit": (og.ExpertsGame(2, 5, feedback="bandit"), "exp3", "bernoulli"),
    "order": (og.OrderGame("blobs:8"), "perceptron", "file-order"),
    "own": (Staircase(), "plurality", "random"),
}
# It acts as a reader would, and writes what the page shows after each act into the document.
READER = """<script>
const press = key => document.dispatchEvent(new KeyboardEvent("keydown", {key}));
const slide = () => { slider.value = 2; slider.dispatchEvent(new Event("input")); };
const acts = [() => {}, () => press("ArrowLeft"), () => press("ArrowLeft"), () => byId("last").click(), slide];
const seen = acts.map(act => (act(), {
  moves: [...document.querySelectorAll("dd")].map(each => each.textContent),
  left: [...document.querySelectorAll(".left th")].map(each => each.textContent),
  images: document.images.length,
}));
document.body.append(element("output", JSON.stringify(seen)));
</script>"""


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text("utf-8"), re.DOTALL)[1])


@pytest.mark.parametrize("name", GAMES)
def test_a_page_has_every_round_of_any_game_and_no_address(name, tmp_path):
    played = og.play(*GAMES[name])
    og.draw(played, tmp_path / "game.HTML")
    data = data_of(tmp_path / "game.HTML")
    assert data["scores"][1:] == pytest.approx(played.scores, abs=1e-6) and len(data["positions"]) == len(played) + 1
    assert {len(cells) for _, cells in data["columns"]} == {len(played)}
    assert "http:" not in (text := (tmp_path / "game.HTML").read_text("utf-8")) and "https:" not in text


def test_a_page_replays_its_transcript_once(tmp_path, monkeypatch):
    played, rounds = og.play(*GAMES["finite"]), []
    step = type(played.game).step
    monkeypatch.setattr(type(played.game), "step", lambda *moves: rounds.append(moves[1].round) or step(*moves))
    og.draw(played, tmp_path / "game.html")
    assert rounds == list(range(len(played))) and len(data_of(tmp_path / "game.html")["board"]["left"]) == 51


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.slow
def test_keys_buttons_and_the_slider_step_through_a_page_whose_names_stay_text(tmp_path):
    table = tmp_path / "class.csv"
    table.write_text(f"name,p,q\n{NAME},1,1\nsecond,1,0\nthird,0,0\n")
    game, page = og.ClassificationGame(table, 3), tmp_path / "game.html"
    og.draw(og.play(game, "halving", og.replay(np.array([[0, 1], [1, 1], [0, 1]]), game.hypotheses)), page)
    page.write_text(page.read_text("utf-8").replace("</body>", f"{READER}</body>"), "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --dump-dom" + " --no-sandbox" * (hasattr(os, "geteuid") and not os.geteuid())
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<output[^>]*>(.*)</output>", document)[1]))
    assert [each["moves"][0] for each in seen] == ["1 of 3", "0 of 3", "0 of 3", "3 of 3", "2 of 3"]
    assert [each["left"] for each in seen[:2] + seen[4:]] == [[NAME, "second"], [NAME, "second", "third"], [NAME]]
    assert seen[4]["moves"] == ["2 of 3", "q", "0", "1", "1"] and not any(each["images"] for each in seen)


@pytest.mark.parametrize("rounds", [1, 3])
def test_a_gif_has_a_frame_for_each_round_and_ends_as_the_picture(rounds, tmp_path):
    played = og.play(og.ExpertsGame(2, rounds), "mwu", "bernoulli")
    frames = []
    for name in ("game.gif", "game.png"):
        og.draw(played, tmp_path / name)
        with Image.open(tmp_path / name) as picture:
            picture.seek(rounds - 1 if name == "game.gif" else 0)
            frames.append((picture.n_frames, np.asarray(picture.convert("L"), float)))
    assert frames[0][0] == rounds and np.abs(frames[0][1] - frames[1][1]).mean() < 1


def test_a_picture_can_be_a_pdf(tmp_path):
    og.draw(og.shattered_tree("intervals:4"), tmp_path / "tree.pdf")
    assert (content := (tmp_path / "tree.pdf").read_bytes()).startswith(b"%PDF") and b"/Type3" not in content


def test_classes_and_trees_show_themselves_in_a_notebook(tmp_path):
    (tmp_path / "class.csv").write_text("name,p,q\n<b>,0,1\nplain,1,1\n")
    shown = og.hypothesis_class(tmp_path / "class.csv")._repr_html_()
    assert "<tr><td>&lt;b&gt;</td><td>0</td><td>1</td></tr>" in shown
    assert "32 hypotheses and 20 points are shown" in og.hypothesis_class("intervals:20")._repr_html_()
    assert ">1\n├─0→ 0\n└─1→ 2\nPoints are numbered from 0.</pre>" in og.StrategyTree([1, 0, 2])._repr_html_()
    assert ">1/2, 0/1\n" in og.shattered_tree("real-halfspaces:2", 2)._repr_html_()
    assert "\u202e" not in html_table("", ["\u202e"], [])


def test_the_page_of_a_game_of_chance_says_that_it_is_one_sample(tmp_path):
    for feedback, learner in (("bandit", "exp3"), ("full", "mwu")):
        og.draw(og.play(og.ExpertsGame(2, 4, feedback=feedback), learner, "bernoulli"), tmp_path / "game.html")
        assert ("This is one game" in (tmp_path / "game.html").read_text()) == (feedback == "bandit")


def test_a_mistyped_suffix_is_told_of_pages_and_animations(tmp_path):
    played = og.play(og.ClassificationGame("thresholds:3"), "soa", "tree")
    with pytest.raises(og.InputError, match=r"\.pdf, \.gif or \.html"):
        og.draw(played, tmp_path / "game.htm")
    assert not any(tmp_path.iterdir())
