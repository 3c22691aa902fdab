"""`audit` and `mistake_bound`, against reference values and naive references."""

import functools
import math
import zlib

import gymnasium
import numpy as np
import pytest

import online_agents
import online_games as og


@pytest.mark.parametrize(("spec", "counts"), [("intervals:5", [192, 11, 4]), ("intervals:11", [15_268, 714, 382])])
def test_halvings_slips(spec, counts):
    report = og.audit(og.ClassificationGame(spec, 12), "halving")
    frame = report.to_frame()
    disputed = frame[~frame.settled]
    assert report.complete and [len(disputed), (disputed.prediction != disputed.soa).sum(), frame.slip.sum()] == counts
    assert frame.kind.value_counts().to_dict() == {kind: count for kind, count in report.counts.items() if count}
    assert len(report.examples["slip"]) == 1 + frame[frame.slip].instances.map(len).min()
    assert og.audit(report.game, "soa").counts["agreement"] == len(frame)


def random_class(seed, points=4):
    return og.hypothesis_class(np.unique(np.random.default_rng(seed).integers(2, size=(7, points)), axis=0))


def bit(*parts):
    return zlib.crc32(repr(parts).encode()) // 5 % 2


def naive_ldim(table):
    @functools.cache
    def ldim(rows):
        sides = [[tuple(r for r in rows if table[r, x] == y) for y in (0, 1)] for x in range(table.shape[1])]
        return max((1 + min(map(ldim, pair)) for pair in sides if all(pair)), default=0) if rows else -1

    return ldim


@pytest.mark.parametrize("seed", range(8))
def test_every_question_of_a_random_learner(seed):
    game = og.ClassificationGame(random_class(seed), 2 + seed % 2)
    table, ldim, expected = game.hypotheses.table, naive_ldim(game.hypotheses.table), {}
    value = min(ldim(tuple(range(len(table)))), game.horizon)

    def visit(history, rows, mistakes):
        left = game.horizon - len(history)
        for x in range(table.shape[1] * (left > 0)):
            sides, said = [tuple(r for r in rows if table[r, x] == y) for y in (0, 1)], bit(seed, history, x)
            costs, worth = [1 + min(ldim(sides[1 - y]), left - 1) for y in (0, 1)], min(ldim(rows), left)
            safe = [cost <= max(value - mistakes, worth) for cost in costs]
            is_slip, soa = all(sides) and costs[said] > worth, int(ldim(sides[1]) > ldim(sides[0]))
            expected[history, x] = said, soa, is_slip, not all(sides), safe
            for y in (y for y in (0, 1) if sides[y]):
                visit((*history, (x, y)), sides[y], mistakes + (said != y))

    visit((), tuple(range(len(table))), 0)
    learner = og.stateful_learner(
        [],
        lambda seen, x: bit(seed, tuple(seen), int(x.argmax())),
        lambda seen, x, y: seen.append((int(x.argmax()), y)),
    )
    report = og.audit(game, learner)
    rows = zip(report.to_frame().itertuples(), report.safe.tolist(), strict=True)
    found = {
        (tuple(zip(row.instances, row.labels, strict=True)), row.point): (
            row.prediction,
            row.soa,
            row.slip,
            row.settled,
            safe,
        )
        for row, safe in rows
    }
    assert report.complete and found == expected and report.hardest.rounds.rival is not None
    assert game.learner_loss(report.hardest.rounds).sum() == og.worst_case(game, learner).score


@pytest.mark.parametrize("observation", ["basic", "history", "sequence", "sides"])
def test_the_observations_are_those_of_the_env(observation):
    game = og.ClassificationGame("intervals:4", 4)
    report = og.audit(game, "consistent")
    frame, seen = report.to_frame(), report.observations(observation)
    for place in np.linspace(0, len(frame) - 1, 12).astype(int):
        row = frame.iloc[place]
        sequence = og.fixed_sequence([*row.labels, row.soa], instances=[*row.instances, row.point])
        env = gymnasium.make("OnlineGames/Learner-v0", game=game, opponent=sequence, observation=observation)
        shown = env.reset(seed=0)[0]
        for said in og.play(game, "consistent", sequence).predictions[: len(row.labels)]:
            shown = env.step(int(said))[0]
        assert shown.tolist() == seen[place].tolist()


def test_a_large_audit_says_that_it_took_a_sample(cli, tmp_path):
    report = og.audit(og.ClassificationGame("conjunctions:4", 20), "perceptron", 200_000)
    assert not report.complete and "a sample" in str(report) and report.counts["error on a settled point"] > 0
    printed = cli("audit --hypotheses intervals:5 --horizon 12 --learner halving --draw audit.png --json")
    assert printed["counts"]["slip"] == 4 and (tmp_path / "audit.png").exists()


@pytest.mark.parametrize(
    ("spec", "bound"),
    [
        ("thresholds:4", 30),
        ("thresholds:7", 368),
        ("conjunctions:3", 37),
        ("intervals:3", math.inf),
        ("parities:2", math.inf),
    ],
)
def test_perceptrons_mistake_bounds(spec, bound):
    found = og.mistake_bound(og.ClassificationGame(spec), "perceptron")
    assert found.exact and found.score == bound and not found.capped
    rounds = np.arange(len(found.transcript))
    rounds = rounds if found.loop is None else np.concatenate([rounds, *[rounds[found.loop :]] * 50])
    sequence = og.fixed_sequence(found.transcript.labels[rounds], instances=found.transcript.instances[rounds])
    assert og.play(og.ClassificationGame(spec, len(rounds)), "perceptron", sequence).score >= min(bound, 51)


@pytest.mark.parametrize(("only_mistakes", "bound"), [(False, math.inf), (True, 5)])
def test_the_nearest_of_three_examples(only_mistakes, bound):
    def predict(kept, x):
        return min(kept, key=lambda example: round(abs(example[0] - x[0]), 9))[1] if kept else 0

    def update(kept, x, y):
        if not only_mistakes or predict(kept, x) != y:
            kept[:] = [*kept[-2:], (float(x[0]), y)]

    assert (
        og.mistake_bound(og.ClassificationGame("thresholds:5"), og.stateful_learner([], predict, update)).score == bound
    )


@pytest.mark.parametrize("seed", range(16))
def test_random_automata(seed):
    """With s states, a target that forces more than s mistakes must have a mistake in a cycle."""
    game, rng, states = og.ClassificationGame(random_class(seed, 3)), np.random.default_rng(seed), 6
    says, moves = rng.integers(2, size=(states, 3)), rng.integers(states, size=(states, 3, 2))
    moves = np.maximum(moves, np.arange(states)[:, None, None])
    says[-1], moves[:, :, 0] = (
        game.hypotheses.table[0],
        np.where(says == 1, np.maximum(moves[:, :, 0], 3), moves[:, :, 0]),
    )
    game = game.replace(hypotheses=og.hypothesis_class(game.hypotheses.table[: 1 + seed % 4 // 3]))
    worst = 0
    for target in game.hypotheses.table.astype(int):
        values = np.zeros(states)
        for _ in range(states * (states + 2)):
            values = ((says != target) + values[moves[:, np.arange(3), target]]).max(axis=1)
        worst = max(worst, math.inf if values[0] > states else values[0])

    def update(state, x, y):
        state[0] = int(moves[state[0], x.argmax(), y])

    found = og.mistake_bound(game, og.stateful_learner([0], lambda state, x: says[state[0], x.argmax()], update))
    assert found.exact and found.score == worst


def test_learners_that_read_the_version_space():
    game = og.ClassificationGame("intervals:11", 3)
    majority = og.simple_learner(lambda position: position.version_space[:, position.instance].mean() > 0.5)
    bounds = [og.mistake_bound(game, each) for each in ("soa", "halving", majority, og.conservative("halving"))]
    assert [(bound.score, bound.exact) for bound in bounds] == [(5, True), (6, True), (6, True), (6, True)]
    assert og.mistake_bound(game, og.simple_learner(lambda position: 0)).loop is not None
    assert "mistake_bound" in str(og.worst_case(game, "halving")) and "mistake_bound" in str(
        online_agents.compare(game, ["soa"], [])
    )


def policy(game, observation, function):
    env = gymnasium.make("OnlineGames/Learner-v0", game=game, observation=observation)
    function.observation_space = env.observation_space
    return function


@pytest.mark.parametrize("observation", ["basic", "history", "sequence"])
def test_a_conservative_policy_is_not_asked_past_its_last_round(observation):
    game = og.ClassificationGame("thresholds:3", 4)
    found = og.mistake_bound(game, og.conservative(policy(game, observation, lambda seen: np.zeros(len(seen), int))))
    assert (found.lower, found.upper, found.exact) == (4, math.inf, False)


def test_a_conservative_policy_that_errs_less_often_has_a_proved_bound():
    def repeats_its_mistakes_labels(seen):
        slots = seen[:, :-3].reshape(len(seen), -1, 4)
        return ((slots[:, :, 0] == seen[:, -3:-2]) * slots[:, :, 1]).any(axis=1).astype(int)

    game = og.ClassificationGame("thresholds:3", 4)
    found = og.mistake_bound(game, og.conservative(policy(game, "sequence", repeats_its_mistakes_labels)))
    assert found.exact and found.score == 3


def test_a_policy_that_is_known_to_ignore_the_clock_is_taken():
    game = og.ClassificationGame("thresholds:3", 4)
    player = og.make_player(lambda seen: np.zeros(len(seen), int), game, "learner")
    player.ignores_round = True  # as a trained agent's is, if its network reads no clock
    assert og.mistake_bound(game, player).score == math.inf


def test_with_noise_the_bound_is_the_worst_case_of_a_long_game():
    game = og.ClassificationGame("thresholds:2", 3, noise=1)
    for learner in ("binomial-weights", "perceptron"):
        found = og.mistake_bound(game, learner)
        assert found.exact and found.score == og.worst_case(game.replace(horizon=60), learner).score


def test_endless_states_give_a_bracket():
    def update(model, x, y):
        model[0] += 1

    game = og.ClassificationGame(og.hypothesis_class([[1, 1]]))
    found = og.mistake_bound(game, og.stateful_learner([0], lambda model, x: model[0] >= 7, update), 100_000)
    assert (found.lower, found.upper, found.exact) == (7, math.inf, False)


@pytest.mark.parametrize(
    ("call", "game", "learner", "reason"),
    [
        (og.mistake_bound, {}, og.simple_learner(lambda position: position.round % 2), "reads the clock"),
        (og.mistake_bound, {}, og.simple_learner(lambda position: position.rounds_left > 1), "reads the clock"),
        (og.mistake_bound, {}, og.simple_learner(lambda position: 1 & position.round), "reads the clock"),
        (og.mistake_bound, {}, og.simple_learner(lambda position: position.round >> 3 > 0), "reads the clock"),
        (og.mistake_bound, {}, og.simple_learner(lambda position: divmod(position.round, 2)[1]), "reads the clock"),
        (og.mistake_bound, {}, lambda seen: seen[:, -2] > 0.5, "reads the clock"),
        (og.mistake_bound, {}, og.simple_learner(lambda position: position.rng.integers(2)), "random"),
        (og.mistake_bound, {"noise": "any"}, "perceptron", "limit on the noise"),
        (og.audit, {}, og.simple_learner(lambda position: position.rng.integers(2)), "random"),
        (og.audit, {"mode": "mixed"}, "halving", "pure mode"),
        (og.audit, {"delay": 1}, "halving", "full feedback"),
    ],
)
def test_refusals(call, game, learner, reason):
    with pytest.raises(og.InputError, match=reason):
        call(og.ClassificationGame("thresholds:3", **game), learner)
