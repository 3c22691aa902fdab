"""A largest shattered set of a table."""

from online_games.core.budget import Budget, working
from online_games.hypotheses import FiniteClass


def largest_shattered_set(hypotheses: FiniteClass, budget: int | None = None) -> tuple[int, ...]:
    if "shattered set" in hypotheses.cache:
        return hypotheses.cache["shattered set"]
    everyone = (1 << len(hypotheses)) - 1
    columns = [int.from_bytes(column.tobytes(), "little") for column in hypotheses.columns]
    # Equal and complementary columns are interchangeable, and never shattered together.
    distinct = {min(column, everyone ^ column): point for point, column in reversed(list(enumerate(columns)))}
    candidates = sorted((point, column) for column, point in distinct.items())
    best: tuple[int, ...] = ()
    most = min(len(hypotheses).bit_length() - 1, len(candidates))
    with working("the VC dimension", budget, lambda: (len(best), most)) as work:
        test_cost = 0.15 + len(hypotheses) / 8000
        while len(best) < most and (found := _extend([everyone], candidates, len(best) + 1, work, test_cost)):
            best = found
    hypotheses.cache["shattered set"] = best
    return best


def _extend(
    cells: list[int], candidates: list[tuple[int, int]], needed: int, work: Budget, test_cost: float
) -> tuple[int, ...] | None:
    """`needed` more points that shatter every cell. Each must leave 2^(needed-1) rows on both sides of each."""
    least = 1 << (needed - 1)
    tests = 3 * len(cells)
    for cell in sorted(cells, key=int.bit_count):
        tests += len(candidates)
        most = cell.bit_count() - least
        candidates = [candidate for candidate in candidates if least <= (cell & candidate[1]).bit_count() <= most]
        if len(candidates) < needed:
            break
    work.charge(2 + tests * test_cost)
    if needed == 1:
        return (candidates[0][0],) if candidates else None
    for place in range(len(candidates) - needed + 1):
        point, column = candidates[place]
        halves = [half for cell in cells for half in (cell & column, cell & ~column)]
        if rest := _extend(halves, candidates[place + 1 :], needed - 1, work, test_cost):
            return (point, *rest)
    return None
