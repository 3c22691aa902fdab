import contextlib
import fcntl
import io
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import naive
import online_games as og
from catalogue import python
from online_agents import load_agent, train
from online_agents.cli.options import GameFlags, game_and_players

ANIMALS = "name,[red]wings,legs,fur\nbat,1,2,1\nowl,1,2,0\ncat,0,4,1\neel,0,0,0\n"


def test_solve(cli):
    result = cli("solve --hypotheses intervals:11 --draw tree.svg --json")
    assert (result["value"], result["littlestone"], result["vc"]) == (5, 5, 2)
    assert og.shatters("intervals:11", og.StrategyTree(result["shattered_tree"])) and Path("tree.svg").exists()
    assert "exists" in cli("solve --hypotheses intervals:11 --draw tree.svg", status=1)
    assert cli("solve --experts 3 --horizon 10 --json")["value"] == approx(1.722656)
    assert cli("solve --hypotheses thresholds:1 --noise 2 --horizon 9 --json")["value"] == 5
    assert cli("solve --hypotheses real-intervals --horizon 9 --json")["littlestone"] == "inf"
    assert cli("solve --hypotheses real-halfspaces:2,margin=0.5 --horizon 99 --json")["value_bounds"] == [0, 12]


def test_train_on_a_file_then_compare_and_resume(cli):
    Path("animals.csv").write_text(ANIMALS)
    game = "--hypotheses animals.csv --ignore legs"
    assert "[red]wings" in cli(f"train adversary {game} --opponent soa")
    result = cli(f"train learner {game} --seed 1 --out mine --json")
    assert result["score"] == result["optimum"] == 2
    assert "--overwrite" in cli(f"train learner {game} --out mine", status=1)
    assert cli("train learner --out mine --resume --json")["steps"] == result["steps"]
    result = cli(f"compare {game} soa trained:mine --adversary trained:runs/adversary-1 --out result.csv --json")
    assert [(p["name"], p["worst_case"]) for p in result["players"]] == [("soa", 2), ("trained:mine", 2)]
    assert Path("result.csv").exists()


def test_the_recorded_command_repeats_the_run(cli):
    first = cli("train adversary --experts 2 --horizon 4 --steps 1500 --seed 3 --json")
    assert cli(first["command"].removeprefix("online-games") + " --json")["curve"] == first["curve"]


def test_compare_takes_the_games_size_from_a_replay(cli):
    losses = np.random.default_rng(0).random((7, 3)).round(3)
    np.savetxt("losses.csv", np.column_stack([losses, [9] * 7]), "%g", ",", header="a,b,c,extra", comments="")
    result = cli("compare mwu --adversary replay:losses.csv --ignore extra --json")
    assert (result["game"]["n_experts"], result["game"]["horizon"]) == (3, 7)
    regret = naive.hedge_regret(losses, (2 * np.log(3) / 7) ** 0.5)
    assert result["players"][0]["means"]["replay:losses.csv"]["mean"] == approx(regret)

    cli("train learner --opponent replay:losses.csv --ignore extra --steps 1 --out run")
    assert cli("train learner --resume --out run --steps 1000 --json")["steps"] >= 1000

    Path("examples.csv").write_text("point,label\n0,1\n2,0\n")
    assert cli("compare soa --hypotheses thresholds:3 --adversary replay:examples.csv --json")["game"]["horizon"] == 2
    og.worst_case(og.ClassificationGame("intervals:5"), "halving").transcript.save("hard.json")
    assert (
        cli("compare halving --adversary replay:hard.json --json")["players"][0]["means"]["replay:hard.json"]["mean"]
        == 4
    )


@pytest.mark.parametrize(
    ("game", "typed", "expected"),
    [
        ("--as learner --hypotheses thresholds:3 --horizon 2 --opponent tree", "2\n?\n0\n1\n", "mistakes: 2"),
        ("--as learner --hypotheses thresholds:7 --horizon 3", "0\n1\n0\n", "mistakes: 3"),
        ("--as learner --hypotheses real-thresholds --horizon 3", "0\n1\n0\n", "mistakes: 3"),
        ("--as adversary --hypotheses thresholds:3 --horizon 2", "1\n1\n0\n0\n1\n", "forbids that label"),
        ("--as adversary --hypotheses thresholds:3 --horizon 1 --hints", "1\n1\n", "hint from minimax: 1"),
        ("--as adversary --hypotheses real-thresholds --horizon 1", "?\n1/3\n1\n", "hint from bisection: 1/2"),
        ("--as learner --experts 2 --horizon 1 --opponent cover", "1 1\n?\n0.75, 0.25\n", "regret: 0.75"),
        ("--as learner --experts 2 --horizon 1 --mode pure --opponent cover", "x\n1\n", "regret: 1"),
        ("--as adversary --experts 2 --horizon 1", "?\n1\n1 0\n", "regret: 0.5"),
    ],
)
def test_a_person_plays_and_may_retype_a_bad_move(cli, monkeypatch, game, typed, expected):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert expected in cli(f"play {game} --out game.json")
    assert "person" in (lambda t: (t.learner, t.adversary))(og.Transcript.load("game.json"))


@pytest.mark.parametrize(
    ("game", "opponent"),
    [
        ("--hypotheses thresholds:3 --horizon 2", "greedy"),
        ("--hypotheses real-thresholds --horizon 2", "bisection"),
        ("--data blobs:4", "random"),
    ],
)
def test_a_person_meets_the_opponent_that_the_game_names(cli, monkeypatch, game, opponent):
    monkeypatch.setattr(sys, "stdin", io.StringIO("0\n" * 4))
    assert f"You are the learner, against {opponent}." in cli(f"play --as learner {game}")


def test_benchmark_with_a_users_function(cli):
    Path("my_method.py").write_text("def soa(task, seed):\n    return 'soa'\n")
    output = cli("benchmark --algorithm my_method:soa --task learn-intervals --seeds 2 --jobs 1")
    assert output.splitlines()[-1].split() == ["learn-intervals", "1.000", "1.000", "1.000"]


def test_agents_are_listed_with_their_commands(cli):
    assert "trained:generalist" in cli("agents") and "online-games train generalist" in cli("agents")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("solve", 1, "name a game"),
        ("solve --hypotheses intervals:3 --experts 2", 1, "not both"),
        ("solve --hypotheses intervls:3", 1, "Did you mean"),
        ("solve --experts -2", 1, "at least 1"),
        ("solve --experts 2 --noise 1", 1, "does not apply"),
        ("solve --experts 2 --mode mixd", 1, "Did you mean 'mixed'"),
        ("solve --experts 40", 1, "lies between"),
        ("solve --experts two", 2, "--experts"),
        ("slove", 2, "slove"),
        ("compare --experts 2 soa", 1, "These can: mwu"),
        ("compare --experts 2 --out result.xlsx", 1, "must end in"),
        ("train teacher --experts 2", 1, "unknown role"),
        ("train learner --experts 2 --resume", 1, "needs --out"),
        ("benchmark --task learn-intervls", 1, "Did you mean"),
        ("benchmark --algorithm nowhere:f", 1, "cannot import"),
    ],
)
def test_a_users_error_is_one_line(cli, command, status, message):
    (line,) = cli(command, status).splitlines()
    assert line.startswith("error: ") and message in line
    assert not list(Path().iterdir())


def test_solve_and_compare_never_import_torch():
    script = """
import sys, online_games
assert "numba" not in sys.modules and "online_agents" not in sys.modules
from online_agents.cli import main
for sys.argv[1:] in (["solve", "--experts", "2"], ["compare", "--hypotheses", "all:2"]):
    try:
        main()
    except SystemExit as stop:
        assert not stop.code
assert "torch" not in sys.modules
"""
    assert "value of the game" in python("-c", script).stdout


def interrupted(arguments, ready, directory):
    """Runs the command on a terminal, and sends Ctrl-C once the progress bar shows `ready`."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 120, 0, 0))
    command, shown, sent = [sys.executable, "-m", "online_agents", *arguments.split()], b"", False
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(command, stderr=terminal, cwd=directory, preexec_fn=restore) as process:
        os.close(terminal)
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as output:  # it ends in an OSError
            while more := output.read(4096):
                shown += more
                if ready.encode() in shown and not sent:
                    process.send_signal(signal.SIGINT)
                    sent = True
    assert process.returncode == 130 and b"Traceback" not in shown
    return shown.decode(errors="replace")


@pytest.mark.slow
def test_ctrl_c_stops_a_long_solve(tmp_path):
    assert "work budget" in interrupted(
        "solve --hypotheses random:50000,200,0.2 --budget 500000000", "Solving", tmp_path
    )


@pytest.mark.slow
def test_ctrl_c_stops_training_and_keeps_the_agent(tmp_path):
    assert "--resume" in interrupted("train adversary --experts 4 --out run", "optimum", tmp_path)
    assert load_agent(tmp_path / "run").role == "adversary"


def test_flags_for_reading_files(cli):
    Path("class.csv").write_bytes("nº,é,b\n7,1,0\n9,0,0\n".encode("cp1252"))
    Path("features.csv").write_text("point,size\nb,2\né,1\n", "cp1252")
    assert "--encoding cp1252" in cli("solve --hypotheses class.csv", status=1)
    assert "(--index)" in cli("solve --hypotheses class.csv --encoding cp1252", status=1)
    result = cli("solve --hypotheses class.csv --encoding cp1252 --index --header --features features.csv --json")
    assert og.hypothesis_class(result["game"]["hypotheses"]).features.tolist() == [[1], [2]]
    assert "--header applies" in cli("solve --experts 2 --no-header", status=1)
    assert "--hypotheses" in cli("solve --experts 2 --features features.csv", status=1)


def test_a_replays_spec_keeps_the_flags_for_reading_it(tmp_path):
    (tmp_path / "losses.csv").write_text("0,1,x\n1,0,x\n0,0,x\n")
    flags = GameFlags(ignore="2", header=False, index=False)
    game, (player,) = game_and_players(flags, [f"replay:{tmp_path / 'losses.csv'},encoding=ascii"])
    assert og.play(game, "mwu", player.spec).losses.tolist() == [[0, 1], [1, 0], [0, 0]]


@pytest.mark.slow
def test_no_progress_bar_reaches_a_pipe(tmp_path):
    done = python("-m", "online_agents", "train", "adversary", "--experts", "2", "--steps", "2000", cwd=tmp_path)
    assert "Saved" in done.stdout and done.stderr == ""


def test_a_users_opponent_is_not_taken_for_the_baseline_of_the_same_name(cli):
    def halving(position):
        return 0

    train(og.ClassificationGame("thresholds:3"), "adversary", og.simple_learner(halving), steps=1, out="run")
    assert "resume it from Python" in cli("train adversary --resume --out run", status=1)


def test_training_can_skip_the_search(cli):
    command = "train adversary --experts 3 --horizon 10 --losses binary --steps 1 --json"
    searched, skipped = cli(command), cli(f"{command} --no-search")
    assert searched["optimum"] == approx(2.680211) and skipped["optimum"] is None
    assert skipped["score"] == searched["score"] <= skipped["optimum_bounds"][0] <= 2.680212
