"""Users' own subclasses of players and games, typed or not."""

import pickle

import numpy as np
import pytest
from pytest import approx

import online_games as og
from catalogue import ROOT, python

GAME = og.ClassificationGame("thresholds:3")


class RepeatsLastLabel(og.Learner):
    """Keeps the last labels in whatever `wrap` makes of them."""

    def __init__(self, wrap, unwrap):
        self.wrap, self.unwrap = wrap, unwrap

    def start(self, game, size, rng):
        return self.wrap(np.zeros(size))

    def act(self, game, state, instances, memory, rng):
        return self.unwrap(memory), memory

    def remember(self, game, state, played, memory):
        return self.wrap(played.outcomes.astype(float))


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda labels: (labels,), lambda memory: memory[0]),
        (lambda labels: [labels], lambda memory: memory[0]),
        (lambda labels: labels, lambda memory: memory),
        (lambda labels: {"last": labels}, lambda memory: memory["last"]),
        (lambda labels: (labels.tolist(),), lambda memory: memory[0]),
        (lambda labels: (labels.astype(object),), lambda memory: memory[0]),
        (lambda labels: (labels, 7), lambda memory: memory[0]),
        (lambda labels: (labels[None],), lambda memory: memory[0][0]),
        (lambda labels: (labels, np.zeros(3)), lambda memory: memory[0]),
        (lambda labels: (labels, np.zeros((len(labels), 0))), lambda memory: memory[0]),
    ],
)
def test_unusual_memory_plays_and_is_searched_rightly_or_explained(wrap, unwrap):
    learner = RepeatsLastLabel(wrap, unwrap)
    assert og.play(GAME, learner, og.replay([[0, 1], [2, 0], [0, 1], [0, 1]], GAME.hypotheses)).score == 3
    try:
        assert og.worst_case(GAME, learner).score == 4
    except og.InputError as error:
        assert "tuple of NumPy arrays" in str(error) and "stateful_learner" in str(error)


def test_memory_may_grow_with_the_rounds():
    class RepeatsFirstLabel(og.Learner):
        def start(self, game, size, rng):
            return (np.zeros((size, 0)),)

        def act(self, game, state, instances, memory, rng):
            return memory[0][:, :1].sum(axis=1), memory

        def remember(self, game, state, played, memory):
            return (np.column_stack([memory[0], played.outcomes]),)

    assert og.worst_case(og.ClassificationGame([[1, 1]], 4), RepeatsFirstLabel()).score == 1


def test_a_player_that_writes_to_its_arguments_changes_no_record():
    class Totals(og.Learner):
        def act(self, game, state, instances, memory, rng):
            state.position[:] = 9
            return np.full((1, 2), 0.5), memory

        def remember(self, game, state, played, memory):
            if not memory:
                return (played.outcomes,)
            memory[0][:] += played.outcomes
            return memory

    transcript = og.play(og.ExpertsGame(2, 3), Totals(), og.replay([[1, 0]] * 3))
    assert transcript.losses.tolist() == [[1, 0]] * 3 and transcript.score == 1.5


def test_moves_are_checked_whatever_a_players_module_or_base_class():
    class Wild(type(og.make_player("halving", GAME, "learner"))):
        __module__ = "online_games.classification.players.learners"

        def act(self, game, state, instances, memory, rng):
            return np.full(len(instances), 7.0), memory

    with pytest.raises(og.InputError, match="predictions"):
        og.play(GAME, Wild(), "tree")


def test_a_learner_that_forgets_to_return_its_memory_is_told():
    class Forgetful(og.Learner):
        def act(self, game, state, instances, memory, rng):
            return np.zeros(len(instances))

    with pytest.raises(og.InputError, match="must return a pair"):
        og.play(GAME, Forgetful(), "tree")


def test_a_player_may_refuse_a_game_in_its_own_words():
    class Picky(RepeatsLastLabel):
        def why_unfit(self, game):
            return "it wants more rounds"

    with pytest.raises(og.InputError, match="it wants more rounds"):
        og.play(GAME, Picky(tuple, tuple), "tree")


class ShortGame(og.ClassificationGame):
    def __init__(self, spec):
        super().__init__(spec, horizon=2)
        self.note = "mine"


@pytest.mark.parametrize("spec", ["thresholds:7", "real-thresholds"])
def test_a_users_subclass_of_the_game_plays_and_pickles(spec):
    game = pickle.loads(pickle.dumps(ShortGame(spec)))
    assert isinstance(game, ShortGame) and (game.note, game.is_real) == ("mine", "real" in spec)
    assert og.play(game, "consistent", "tree").score == approx(2)


class WholeLoss(og.ExpertsGame):
    def step(self, state, instances, predictions, outcomes, draws=None):
        after, played = super().step(state, instances, predictions, outcomes, draws)
        return after, played._replace(gains=(predictions * outcomes).sum(axis=1))


class Doubled(og.ClassificationGame):
    def step(self, *moves):
        after, played = super().step(*moves)
        return after, played._replace(gains=2 * played.gains)


@pytest.mark.parametrize(
    ("game", "learner", "adversary", "score"),
    [
        (WholeLoss(2, 6, losses="binary"), "mwu", og.replay([[1, 1]] * 6), 6),
        (Doubled("thresholds:7", mode="sampled"), "soa", "tree", 6),
    ],
)
def test_a_subclass_with_other_rules_is_played_by_them_and_never_graded_by_ours(
    game, learner, adversary, score, tmp_path
):
    import online_agents

    played = og.play(game.in_expectation(), learner, adversary)
    assert played.score == approx(score)
    for refused in (
        lambda: og.worst_case(game, learner),
        lambda: og.attack(game.replace(horizon=3), learner),
        lambda: og.minimax_value(game),
        lambda: played.save(tmp_path / "game.json"),
        lambda: online_agents.compare(game, learner),
        lambda: online_agents.train(game, "adversary", learner, steps=1),
    ):
        with pytest.raises(og.InputError, match="replaces `step`"):
            refused()


def test_a_subclass_that_only_fixes_the_settings_is_graded():
    assert og.worst_case(ShortGame("thresholds:7").replace(horizon=9), "soa").score == 3


TYPED = """
import numpy as np
import online_games as og

class Even(og.Learner[og.ExpertsGame, tuple[()]]):
    def guarantee(self, game: og.ExpertsGame) -> float:
        return game.horizn

    def start(self, game: og.ClassificationGame, size: int, rng: np.random.Generator) -> tuple[()]:
        return ()

og.play(og.ExpertsGame(), "mwu", "cover").game.horizn
"""


@pytest.mark.slow
def test_mypy_catches_a_misspelt_attribute_and_the_wrong_game(tmp_path):
    (tmp_path / "typed.py").write_text(TYPED)
    report = python("-m", "mypy", tmp_path / "typed.py", cwd=ROOT, check=False).stdout
    assert report.count('has no attribute "horizn"') == 2 and 'Argument 1 of "start" is incompatible' in report
    assert "Found 3 errors" in report


class OnlyPredicts:
    def predict_one(self, x):
        return 0


@pytest.mark.parametrize(
    ("learner", "advice"),
    [
        (ShortGame, r"lambda: ShortGame\(\.\.\.\)"),
        (OnlyPredicts(), "no `learn_one`"),
        (og.simple_learner(lambda position: 0.5), 'mode="mixed"'),
        ("mine.py:Model", "python:module:name"),
    ],
)
def test_a_newcomers_slip_gets_advice(learner, advice):
    with pytest.raises(og.InputError, match=advice):
        og.attack(GAME, learner)
