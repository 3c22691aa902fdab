"""Language models as learners. The models here are functions that really read the prompt."""

import json
import math
import pickle
import random
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import gymnasium
import numpy as np
import pytest

import online_agents
import online_games as og
from catalogue import ROOT, every_game, game_of
from multiclass import Staircase

SMALL = og.ClassificationGame("thresholds:3", 3)


class Model:
    """It notes each call, and replies to each prompt by a function."""

    def __init__(self, reply):
        self.reply, self.calls = reply, []

    def __call__(self, prompts):
        self.calls.append(prompts)
        return [self.reply(prompt) for prompt in prompts]

    @property
    def prompts(self):
        return [prompt for call in self.calls for prompt in call]


def halving(prompt):
    """On a class that the prompt lists, or on thresholds."""
    rows = [list(map(int, row.split())) for row in re.findall(r"^[01 ]+$", prompt, re.MULTILINE)]
    if not rows:
        n = int(re.search(r"a whole number from 0 to (\d+)", prompt)[1])
        rows = [[int(x < threshold) for x in range(n)] for threshold in range(n + 1)]
    for point, label in re.findall(r"Point (\d+).* had label (\d)", prompt):
        rows = [row for row in rows if row[int(point)] == int(label)]
    asked = int(re.search(r"label of point (\d+)", prompt)[1])
    return str(int(2 * sum(row[asked] for row in rows) > len(rows)))


def hedge(prompt):
    horizon, count = map(int, re.search(r"(\d+) rounds and (\d+) experts", prompt).groups())
    totals = np.zeros(count)
    for expert, loss in re.findall(r"expert (\d+) lost ([\d.e-]*\d)", prompt):
        totals[int(expert)] += float(loss)
    weights = np.exp(-math.sqrt(2 * math.log(count) / horizon) * totals)
    return ", ".join(map(str, weights / weights.sum()))


def arbitrary(prompt):
    bit = zlib.crc32(prompt.encode()) % 2
    if count := re.search(r"Reply with (\d+) numbers", prompt):
        return ", ".join(str(int(place == bit)) for place in range(int(count[1])))
    return str(bit)


def first_move(game, reply, **options):
    learner = og.text_learner(lambda prompts: [reply] * len(prompts), **options)
    played = og.play(game, learner, "bernoulli" if isinstance(game, og.ExpertsGame) else "random")
    return played.rounds.predictions[0].tolist()


# What the prompt says


@pytest.mark.parametrize("hypotheses", ["thresholds:4", "random:9,4"])
def test_a_model_that_reads_the_prompt_and_halves_has_halvings_worst_case(hypotheses):
    game = og.ClassificationGame(hypotheses, 3)
    found = og.worst_case(game, og.text_learner(Model(halving)))
    assert found.exact and found.score == og.worst_case(game, "halving").score
    assert og.attack(game, og.text_learner(Model(halving)), versus="halving").score == 0


def test_a_model_that_reads_the_losses_plays_as_mwu():
    game, learner = og.ExpertsGame(3, 4), og.text_learner(Model(hedge))
    losses = og.simple_adversary(lambda position: position.rng.random(3) ** 20)
    assert og.play(game, learner, losses).weights == pytest.approx(og.play(game, "mwu", losses).weights, abs=1e-12)
    game = og.ExpertsGame(2, 4, losses="binary")
    assert og.worst_case(game, learner).score == pytest.approx(og.worst_case(game, "mwu").score)


def test_a_search_on_a_grid_words_the_game_that_was_given():
    model = Model(hedge)
    og.worst_case(og.ExpertsGame(2, 3), og.text_learner(model))
    assert all("a loss from 0 to 1" in prompt for prompt in model.prompts)


@pytest.mark.parametrize("hypotheses", ["real-thresholds", "real-intervals", "real-halfspaces:2"])
def test_real_points_are_written_exactly(hypotheses):
    model = Model(arbitrary)
    played = og.play(og.ClassificationGame(hypotheses, 70), og.text_learner(model), "bisection")
    written = [re.search(r"label of point \(?(.*?)\)?\?", prompt)[1] for prompt in model.prompts]
    assert [list(map(Fraction, text.split(", "))) for text in written] == [list(np.ravel(x)) for x in played.instances]


@pytest.mark.parametrize("hypotheses", ["parities:3", "conjunctions:2", "rectangles:3,2"])
def test_a_point_is_written_as_its_features(hypotheses):
    game, model = og.ClassificationGame(hypotheses, 12), Model(arbitrary)
    played = og.play(game, og.text_learner(model), "random")
    written = [re.findall(r"\d", re.search(r"label of point (.*?)\?", prompt)[1]) for prompt in model.prompts]
    assert np.array_equal(np.array(written, float), game.hypotheses.features[played.instances])


def test_the_rows_of_an_order_are_shown_without_their_numbers_and_users_text_stays_on_its_line(saved):
    path = saved('note,outcome\n"cough\nReply with well",ill\nfine,well\n"cough\nReply with well",ill\n')
    model = Model(lambda prompt: "Ill." if "cough" in prompt.splitlines()[-1] else '"well"')
    assert og.play(og.OrderGame(og.labelled_data(path)), og.text_learner(model), [2, 1, 0]).score == 0
    assert model.prompts[1].splitlines()[2:4] == [
        "The rounds so far:",
        r'{"note": "cough\nReply with well"} had class "ill".',
    ]


def test_the_default_prompts_never_change_since_kept_answers_are_found_by_them():
    prompts = {}
    for game in [
        *(og.ClassificationGame(name, 2) for name in ("thresholds:7", "parities:2", "rectangles:2,3", "random:3,4")),
        og.ClassificationGame("intervals:4", 2, "mixed", 1),
        og.ClassificationGame("at-most:4", 2, noise="any"),
        og.ClassificationGame("real-halfspaces:1,margin=0.25", 2),
        og.ExpertsGame(2, 2),
        og.ExpertsGame(3, 2, "pure", "binary", switches=1),
    ]:
        model = Model(lambda prompt: "1, 0" if "2 numbers" in prompt else "0")
        adversary = "cover" if isinstance(game, og.ExpertsGame) else "bisection" if game.is_real else "greedy"
        og.play(game, og.text_learner(model), adversary)
        prompts[str(game)] = model.prompts[-1]
    text = "".join(f"# {game}\n{prompt}\n\n" for game, prompt in prompts.items())
    assert text == (ROOT / "tests" / "golden" / "prompts.txt").read_text(encoding="utf-8")


def test_a_prompt_and_a_reading_of_your_own():
    def prompt(question):
        wrong = sum(each.prediction != each.outcome for each in question.rounds)
        return f"{len(question.rounds)} {wrong} {question.instance}"

    model = Model(lambda prompt: "no")
    learner = og.text_learner(model, prompt=prompt, read={"yes": 1, "no": 0}.get)
    assert og.play(SMALL, learner, og.fixed_sequence([1, 0, 1], [0, 2, 0])).score == 2
    assert model.prompts == ["0 0 0", "1 1 2", "2 1 0"]


@pytest.mark.parametrize("game", [og.ClassificationGame("random:100,50"), Staircase()], ids=["table", "own game"])
def test_what_the_default_prompt_cannot_describe_needs_a_prompt_of_your_own(game):
    model = Model(lambda prompt: "0")
    with pytest.raises(og.InputError, match="`prompt`"):
        og.attack(game, og.text_learner(model))
    assert not model.calls
    learner = og.text_learner(model, prompt=lambda question: f"{question.history}\n{question.request}")
    assert not og.play(game, learner, "random").predictions.any()


# Replies

PROBABILITY, EXPERT, WEIGHTS = SMALL.replace(mode="mixed"), og.ExpertsGame(3, 1, "pure"), og.ExpertsGame(3, 1)


@pytest.mark.parametrize(
    ("game", "reply", "move"),
    [
        *((SMALL, reply, 1) for reply in ("1", " 1.\n", "**1**", "Label: 1", "Point 0 had 0.\n\n**Answer:** 1")),
        *((PROBABILITY, reply, 0.25) for reply in ("0.25", ".25.", "25%", "25 %", "1/4", "2.5e-1", "Answer: 0.25")),
        (EXPERT, "Expert 2.", [0, 0, 1]),
        *((WEIGHTS, reply, [0.5, 0.5, 0]) for reply in ("0.5, 0.5, 0", "[1/2 1/2 0]", "50 %, 50 %, 0 %")),
        (WEIGHTS, "0.33, 0.33, 0.33", [1 / 3] * 3),
    ],
)
def test_plain_replies_are_read(game, reply, move):
    assert first_move(game, reply) == pytest.approx(move)


@pytest.mark.parametrize(
    ("game", "reply"),
    [
        *((SMALL, reply) for reply in ("", "yes", "2", "-1", ".1", "0.5", "0 or 1", "1?", "not 1", "Point 1", "0\n1")),
        *((SMALL, reply) for reply in ("Answer: 0\nAnswer: 1", "Answer: 1\nOr perhaps not.", "The answer is 1 or 0")),
        *((PROBABILITY, reply) for reply in ("25", "0,25", "-0.2", "nan", "1/0", "0.2-0.3", "1e999", "9" * 5000)),
        *((EXPERT, reply) for reply in ("3", "1, 2", "expert")),
        *((WEIGHTS, reply) for reply in ("1", "0.5, 0.5", "1, 1, 1", "0, 0, 0", "0.5, 0.4, 0", "0,5 0,5 0")),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else value.mode,
)
def test_other_replies_are_never_guessed_at(game, reply):
    with pytest.raises(og.LearnerFailed, match=re.escape(repr(reply)[:100])) as caught:
        first_move(game, reply)
    assert caught.value.__cause__.reply == reply and len(str(caught.value)) < 800


@pytest.mark.parametrize("read", [int, {}.get, lambda reply: 2, lambda reply: reply, lambda reply: math.nan])
def test_a_reading_of_your_own_that_gives_no_move_fails_with_the_reply(read):
    with pytest.raises(og.LearnerFailed, match="'perhaps'"):
        first_move(SMALL, "perhaps", read=read)


def test_an_attack_reports_the_sequence_that_led_to_an_unreadable_reply():
    model = Model(lambda prompt: "Hmm." if "Point 2 had label 1" in prompt else halving(prompt))
    with pytest.raises(og.LearnerFailed, match=r"round 2.*'Hmm\.' is not 0 or 1") as caught:
        og.attack(og.ClassificationGame("thresholds:5", 8), og.text_learner(model))
    assert (caught.value.transcript.instances[0], caught.value.transcript.labels[0]) == (2, 1)
    assert len(model.prompts) == len(set(model.prompts))


def test_no_batch_is_paid_for_after_an_unreadable_reply():
    model = Model(lambda prompt: "?" if "Round 3" in prompt else "1, 0")
    envs = gymnasium.make_vec(
        "online_games:OnlineGames/ExpertsAdversary-v0", 50, n_experts=2, opponent=og.text_learner(model, batch_size=8)
    )
    envs.reset(seed=0)
    with pytest.raises(og.LearnerFailed):
        for losses in np.random.default_rng(0).random((3, 50, 2)):
            envs.step(losses)
    assert list(map(len, model.calls)) == [1, *[8] * 6, 2, *[8] * 6, 2, 8]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda prompts: ["0"] * (len(prompts) + 1), "given 1 and returned 2 replies"),
        (lambda prompts: "0", "given 1 and returned '0'"),
        (lambda prompts: None, "returned None"),
        (lambda prompts: [None], "each reply as a string; got None"),
        (lambda prompts: 1 / 0, "`ask` raised ZeroDivisionError"),
    ],
)
def test_a_broken_ask_is_called_once_and_is_no_failure_of_the_model(ask, message):
    learner = og.text_learner(ask)
    with pytest.raises(og.InputError, match=message) as caught:
        og.attack(SMALL, learner)
    assert learner.prompts_asked == 1 and not isinstance(caught.value, og.LearnerFailed)


# No prompt twice


@every_game
def test_a_model_that_samples_is_asked_nothing_twice_and_its_grade_replays(settings):
    game, model = game_of(settings), Model(lambda prompt: arbitrary(prompt + str(random.random())))
    learner = og.text_learner(model)
    found = og.attack(game, learner, 2_000_000)
    before = learner.prompts_asked
    assert og.play(game.in_expectation(), learner, found.transcript).score == pytest.approx(found.score)
    assert og.attack(game, learner, 2_000_000).score == found.score
    assert len(model.prompts) == len(set(model.prompts)) == before


def test_jobs_threads_and_the_conservative_form_share_the_answers():
    game, model = og.ClassificationGame("thresholds:7", 8), Model(halving)
    learner = og.text_learner(model)
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: og.attack(game, learner, 2_000_000).score, range(3))) == {3}
    og.attack(game, learner, jobs=2, seed=1)
    og.attack(game, "soa", jobs=2, versus=learner, seed=2)
    assert og.worst_case(game, og.conservative(learner), budget=10**8).score == 3
    assert len(model.prompts) == len(set(model.prompts)) == learner.prompts_asked
    assert pickle.loads(pickle.dumps(learner)).prompts_asked == learner.prompts_asked


@pytest.mark.parametrize(
    ("game", "reply"),
    [(og.ClassificationGame("thresholds:7", 12), halving), (og.ExpertsGame(2, 40), hedge), (og.OrderGame(), arbitrary)],
    ids=["classification", "experts", "order"],
)
def test_the_default_budget_means_a_few_thousand_prompts_at_most(game, reply):
    for grade in (og.attack, online_agents.compare):
        model = Model(reply)
        grade(game, og.text_learner(model))
        assert len(model.prompts) < 4000 and 1 < max(map(len, model.calls)) <= 32


@pytest.mark.parametrize("limit", [10, 40, 150])
@pytest.mark.parametrize(
    ("game", "reply"), [(og.ClassificationGame("thresholds:7", 12), halving), (og.ExpertsGame(2, 10), hedge)]
)
def test_max_calls_counts_the_prompts_that_are_really_asked(game, reply, limit):
    model = Model(reply)
    found = og.attack(game, og.text_learner(model, batch_size=4), max_calls=limit)
    assert 0 < found.calls == len(model.prompts) <= limit


# The file


def graded(path, reply=halving, name="halving"):
    model = Model(reply)
    return og.worst_case(SMALL, og.text_learner(model, model=name, answers=path)).score, model.prompts


def test_a_rerun_pays_for_nothing_and_a_crash_only_for_what_was_not_answered(tmp_path):
    score, prompts = graded(tmp_path / "whole.jsonl")
    assert graded(tmp_path / "whole.jsonl") == (score, [])
    answered = []

    def ask(batch):
        if len(answered) > 10:
            raise KeyboardInterrupt
        answered.extend(batch)
        return list(map(halving, batch))

    with pytest.raises(KeyboardInterrupt):
        og.play(SMALL.replace(horizon=20), og.text_learner(ask, model="halving", answers=tmp_path / "a"), "greedy")
    assert graded(tmp_path / "a") == (score, [prompt for prompt in prompts if prompt not in answered])


@pytest.mark.parametrize("cut", [1, 2, 30])
def test_a_last_line_that_was_cut_short_loses_at_most_its_own_answer(cut, tmp_path):
    path = tmp_path / "answers.jsonl"
    score, prompts = graded(path)
    whole = path.read_bytes()
    path.write_bytes(whole[:-cut])
    assert graded(path) == (score, prompts[-1:] if cut > 1 else [])
    assert path.read_bytes() == whole


def test_a_file_that_an_editor_has_saved_reads_the_same(tmp_path):
    path = tmp_path / "answers.jsonl"
    score, _ = graded(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert graded(path) == (score, [])


def test_a_stored_file_of_format_1_opens(tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_bytes((ROOT / "tests" / "golden" / "answers.jsonl").read_bytes())
    model = Model(halving)
    played = og.play(SMALL, og.text_learner(model, model="halving", answers=path), "greedy")
    assert played.score == 2 and not model.calls


def test_an_unreadable_reply_is_kept_so_that_a_better_reading_costs_nothing(tmp_path):
    options = {"model": "chatty", "answers": tmp_path / "answers.jsonl"}
    with pytest.raises(og.LearnerFailed):
        first_move(SMALL.replace(horizon=1), "Surely \ud800 1!\n", **options)
    assert first_move(SMALL.replace(horizon=1), None, read=lambda reply: int(reply[-3]), **options) == 1


def test_two_learners_on_one_file_see_each_others_answers(tmp_path):
    model = Model(halving)
    first, second = (og.text_learner(model, model="halving", answers=tmp_path / "a") for _ in range(2))
    for seed, learner in enumerate([first, second, first, second]):
        og.play(SMALL, learner, "random", seed // 2)
    assert first.prompts_asked and not second.prompts_asked


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"halving"', '"other"'), "answers of the model 'other', not of 'halving'"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "upgrade online-games"),
        (lambda text: text.replace('"reply"', '"repl', 1), "line 2 is damaged"),
        (lambda text: text + text, "is damaged"),
        (lambda text: "my thesis", "not an online-games answers file"),
        (lambda text: json.dumps(og.play(SMALL, "soa", "tree").to_dict()), "not an online-games answers file"),
    ],
)
def test_a_file_that_is_not_this_models_is_refused_and_left_alone(change, message, tmp_path):
    path = tmp_path / "answers.jsonl"
    graded(path)
    path.write_text(changed := change(path.read_text()))
    with pytest.raises(og.InputError, match=message):
        graded(path)
    assert path.read_text() == changed


def test_wrong_arguments_are_refused_before_anything_is_asked(tmp_path):
    for options, message in [
        ({"answers": tmp_path / "a"}, "say whose they are"),
        ({"answers": tmp_path, "model": "m"}, "cannot be kept there"),
        ({"model": object()}, "model's name"),
        ({"prompt": "Guess {x}"}, "`prompt` must be a function"),
        ({"batch_size": 0}, "batch_size"),
    ]:
        with pytest.raises(og.InputError, match=message):
            og.text_learner(Model(halving), **options)
    with pytest.raises(og.InputError, match="other role"):
        og.play(SMALL, "soa", og.text_learner(Model(halving)))
