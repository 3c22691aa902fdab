import json

import pytest

import online_games as og
from catalogue import every_game, game_of
from online_games.core.baselines.catalogue import baselines_of


@every_game
def test_a_transcript_saves_loads_and_replays(settings, tmp_path):
    game, path = game_of(settings), tmp_path / "game.json"
    transcript = og.play(game, baselines_of(game, "learner").default, "mixture", seed=3)
    transcript.save(path)
    assert og.Transcript.load(path) == transcript
    again, outcomes = (
        og.play(game, baselines_of(game, "learner").default, f"replay:{path}"),
        ("labels", "losses")[game.kind == "experts"],
    )
    assert (getattr(again, outcomes) == getattr(transcript, outcomes)).all()


def test_a_transcript_outlives_its_class_file(tmp_path):
    (tmp_path / "class.csv").write_text("name,a,b\nowl,0,1\nbat,1,1\n")
    og.play(og.ClassificationGame(tmp_path / "class.csv"), "soa", "tree").save(tmp_path / "game.json")
    (tmp_path / "class.csv").unlink()
    assert og.Transcript.load(tmp_path / "game.json").game.hypotheses.point_names == ("a", "b")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda fields: json.dumps(fields)[:-20], "truncated"),
        (lambda fields: json.dumps(fields | {"format_version": 99}), "newer"),
        (lambda fields: json.dumps(fields | {"score": 4}), "do not match"),
        (lambda fields: json.dumps(fields | {"instances": [99] * 12}), "points"),
        (lambda fields: json.dumps({"a": 1}), "not an online-games transcript"),
    ],
)
def test_a_damaged_transcript_is_explained(tmp_path, damage, message):
    (tmp_path / "game.json").write_text(damage(og.play(og.ClassificationGame(), "soa", "tree").to_dict()))
    with pytest.raises(og.InputError, match=message):
        og.Transcript.load(tmp_path / "game.json")
