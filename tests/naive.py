"""Slow references, written from the definitions. They share no code with the package."""

import copy
import functools
import itertools
import math

import numpy as np
from scipy import stats
from scipy.optimize import linprog


def rows_of(table):
    return tuple(dict.fromkeys(tuple(map(int, row)) for row in table))


def side(rows, point, label):
    return tuple(row for row in rows if row[point] == label)


@functools.cache
def littlestone(rows):
    if len(rows) <= 1:
        return len(rows) - 1
    splits = [(side(rows, x, 0), side(rows, x, 1)) for x in range(len(rows[0]))]
    return max(1 + min(littlestone(zeros), littlestone(ones)) for zeros, ones in splits if zeros and ones)


def vc(rows):
    points = range(len(rows[0]))
    subsets = (subset for size in range(len(points) + 1) for subset in itertools.combinations(points, size))
    return max(len(s) for s in subsets if len({tuple(row[x] for x in s) for row in rows}) == 2 ** len(s))


def soa(rows, point):
    return int(littlestone(side(rows, point, 1)) > littlestone(side(rows, point, 0)))


def halving(rows, point):
    return int(len(side(rows, point, 1)) > len(side(rows, point, 0)))


def consistent(rows, point):
    return rows[0][point]


def worst_mistakes(rows, horizon, predict):
    @functools.cache
    def value(rows, left):
        if not left:
            return 0
        moves = [(x, y) for x in range(len(rows[0])) for y in (0, 1) if side(rows, x, y)]
        return max((predict(rows, x) != y) + value(side(rows, x, y), left - 1) for x, y in moves)

    return value(rows, horizon)


def classification_value(rows, horizon, pure, noise):
    @functools.cache
    def value(errors, left):
        if not left:
            return -min(errors) if noise == "any" else 0
        best = -math.inf
        for x in range(len(rows[0])):
            after = {y: tuple(e + (row[x] != y) for e, row in zip(errors, rows, strict=True)) for y in (0, 1)}
            later = {y: value(e, left - 1) for y, e in after.items() if noise == "any" or min(e) <= noise}
            tries = [0, 1]
            if not pure and len(later) == 2:  # a maximum of two lines is least at an end or where they cross
                tries.append(min(1, max(0, (1 + later[1] - later[0]) / 2)))
            best = max(best, min(max(abs(p - y) + v for y, v in later.items()) for p in tries))
        return best

    return value((0,) * len(rows), horizon)


def experts_value(d, horizon, pure):
    losses = list(itertools.product((0, 1), repeat=d))

    @functools.cache
    def value(totals, left):
        if not left:
            return -min(totals)
        later = [value(tuple(np.add(totals, loss)), left - 1) for loss in losses]
        if pure:
            return min(max(loss[i] + v for loss, v in zip(losses, later, strict=True)) for i in range(d))
        rows, bounds = [[*loss, -1] for loss in losses], [(0, 1)] * d + [(None, None)]
        return linprog([0] * d + [1], rows, np.negative(later), [[1] * d + [0]], [1], bounds).fun

    return value((0,) * d, horizon)


def hedge_regret(losses, rate):
    weights, charged = np.ones(len(losses[0])), 0.0
    for loss in losses:
        charged += weights @ loss / weights.sum()
        weights = weights * np.exp(-rate * np.asarray(loss))
        weights /= weights.sum()
    return charged - np.sum(losses, axis=0).min()


def agnostic_soa_predictions(rows, examples):
    """Lists every expert of Ben-David, Pál and Shalev-Shwartz, and drops one that empties its version space."""
    horizon, depth = len(examples), littlestone(rows)
    flips = [set(c) for size in range(depth + 1) for c in itertools.combinations(range(horizon), size)]
    rate = math.sqrt(8 * math.log(len(flips)) / horizon)
    experts, predictions = [(rounds, rows, 1.0) for rounds in flips], []
    for t, (x, y) in enumerate(examples):
        said = [(expert, soa(expert[1], x) ^ (t in expert[0])) for expert in experts]
        said = [(expert, label) for expert, label in said if side(expert[1], x, label)]
        predictions.append(sum(e[2] * label for e, label in said) / sum(e[2] for e, _ in said))
        experts = [(e[0], side(e[1], x, label), e[2] * math.exp(-rate * (label != y))) for e, label in said]
    return predictions


def score(game, moves):
    """From each round's `info`."""
    if game.kind == "experts":
        charged = sum(m["losses"][m["draw"]] if "draw" in m else m["weights"] @ m["losses"] for m in moves)
        paths = itertools.product(range(game.n_experts), repeat=len(moves))
        allowed = (path for path in paths if np.count_nonzero(np.diff(path)) <= game.switches)
        allowed = allowed if game.switches else ([expert] * len(moves) for expert in range(game.n_experts))
        return charged - min(sum(m["losses"][i] for m, i in zip(moves, path, strict=True)) for path in allowed)
    charged = sum(abs(m.get("draw", m["prediction"]) - m["label"]) for m in moves)
    if game.is_real:
        return charged
    fewest = min(sum(row[m["instance"]] != m["label"] for m in moves) for row in game.hypotheses.table)
    assert game.noise == "any" or fewest <= game.noise
    return charged - fewest * (game.noise == "any")


def episode_score(env, policy):
    """Plays one episode of a Gymnasium env, and scores its moves by the definition."""
    (seen, _), moves, ended = env.reset(seed=0), [], False
    while not ended:
        seen, _, ended, _, info = env.step(policy.predict(seen)[0])
        moves.append(info)
    return score(env.unwrapped.game, moves)


def worst_case_of_policy(env, policy):
    """Tries every point, label or 0/1 loss in a two-player env. The policy must have no memory."""
    game, known = env.game, {}

    def still_to_come(env):
        seen, _, ended, _, info = env.last()
        if ended:
            return 0
        if env.agent_selection == "learner_0":
            moves = [policy.predict(seen)[0]]
        elif game.kind == "experts":
            moves = list(map(np.array, itertools.product((0, 1), repeat=game.n_experts)))
        else:
            moves = np.flatnonzero(info["action_mask"])
        key = env.agent_selection, seen.tobytes()
        if key not in known:
            known[key] = max(after_move(copy.deepcopy(env), move) for move in moves)
        return known[key]

    def after_move(env, move):
        env.step(move)
        return env.rewards["adversary_0"] + still_to_come(env)

    env.reset(seed=0)
    return still_to_come(env)


def interval(scores):
    """Student's 95% interval, with 1.96² more deviations as large as the largest, or as 1."""
    count, mean = len(scores), sum(scores) / len(scores)
    squares = [(score - mean) ** 2 for score in scores]
    variance = (sum(squares) + 1.96**2 * max(1, *squares)) / (count - 1)
    return stats.t.interval(0.95, count - 1, mean, math.sqrt(variance / count))
