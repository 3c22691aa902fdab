"""When a grade is exact, and what two grades prove together."""

import itertools

import pytest

import online_games as og
from online_games.core.records.grades import Grade
from online_games.search.attempt import harder


@pytest.mark.parametrize(
    ("grade", "exact", "number"),
    [
        (Grade(2, 2, ""), True, 2),
        (Grade(2, 2 + 1e-12, ""), True, 2),
        (Grade(2, 2 + 1e-7, ""), False, None),
        (Grade(0, 3, ""), False, None),
        (Grade(2, 3, "", on_grid=True), False, 2),
        (Grade(2, 2, "", caveat="why"), False, None),
        (Grade(2, 2, "", of_random_learner=True), False, None),
        (Grade(2, 2, "", capped=True), True, 2),
    ],
)
def test_a_grade_is_exact_only_if_its_bounds_meet_and_stays_so_when_stored(grade, exact, number):
    stored = Grade.from_fields(grade.fields("score"), "score")
    for made in (grade, stored):
        assert (made.exact, made.number, made.lower, made.upper) == (exact, number, grade.lower, grade.upper)
    assert (stored.on_grid, stored.capped) == (grade.on_grid, grade.capped)


def grade_of(mistakes, upper, method="", **more):
    game = og.ClassificationGame([[0, 1]], 6)
    always_zero = og.simple_learner(lambda position: 0)
    sequence = og.replay([[1, 1]] * mistakes + [[0, 0]] * (6 - mistakes), game.hypotheses)
    return Grade(mistakes, upper, method, og.play(game, always_zero, sequence), **more)


def test_two_grades_together_give_the_higher_score_and_the_lower_bound():
    def bounds(*grades):
        return {(both.lower, both.upper) for both in (harder(*grades), harder(*grades[::-1]))}

    assert bounds(grade_of(2, 4), grade_of(3, 5)) == {(3, 4)}
    assert bounds(grade_of(2, 3), grade_of(3, 5)) == {(3, 3)}
    assert bounds(grade_of(2, 2), grade_of(3, 5)) == {(3, 6)}  # the game refutes the bound
    assert bounds(grade_of(0, 6), Grade(1, 4, "a theorem")) == {(0, 4)}
    assert bounds(grade_of(3, 6), Grade(0, 3 - 1e-7, "rounded")) == {(3, 3)}
    assert harder(grade_of(2, 4, "first"), grade_of(2, 4, "second")).method == "first"
    assert harder(Grade(1, 4, "first"), Grade(2, 3, "second")).method == "first"
    for pair in itertools.permutations([grade_of(2, 3, caveat="why"), grade_of(3, 3)]):
        assert not harder(*pair).exact
    assert [grade_of(mistakes, 6).capped for mistakes in (5, 6)] == [False, True]
