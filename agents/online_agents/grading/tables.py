"""A comparison as tables and sequences, for people to read."""

import html
import math
from collections.abc import Iterator, Sequence

from online_agents.grading.cells import Cell, bracket, estimate_cell, gap_cell, grade_cell, mean_cell, rounded
from online_agents.grading.findings import GAP_KEYS, Entry, Findings
from online_agents.grading.reports import Report, up_to_the_last_gain
from online_agents.grading.seeds import Group, Spread, by_learner, by_seed
from online_games import OrderGame, Transcript
from online_games.interface.files import printable, transcript_text

TABLES = ("grades", "seeds", "means")
_OF_SEEDS = "For several seeds, a cell gives their mean, and their range in parentheses."


def table(found: Findings, name: str, for_paper: bool = False) -> Report:
    """A table for a paper has no first slips, and leaves caveats and the meaning of seeds' cells to its notes."""
    if name == "means":
        return _means_for_paper(found) if for_paper else _means(found)
    if name == "seeds":
        return _grades(found, "Each seed", by_seed(found.entries), not for_paper)
    lines = _introduction(found) + ([] if for_paper else _qualifications(found))
    return _grades(found, "\n".join([*lines, ""]), by_learner(found.entries), not for_paper)


def _introduction(found: Findings) -> list[str]:
    lines = [printable(found.game)]
    if not isinstance(found.game, OrderGame):  # that game's value is always 0, as a learner may know the file
        lines.append(f"value of the game: {found.value}")
    if found.versus:
        lines.append("A gap is the most that one learner can lose beyond the other, on a sequence that both see.")
    if found.has_estimates:
        lines.append("An estimate is a random learner's mean score on one fixed sequence. It is no bound.")
        if found.game.mode == "pure":
            lines.append("The worst case can be far higher, since the pure game's adversary sees each draw.")
    if found.max_calls:
        lines.append(f"Each model was asked for at most {found.max_calls:,} predictions, which are its calls.")
    if found.versus_calls is not None and found.versus not in [entry.name for entry in found.entries]:
        lines.append(f"{printable(found.versus)} took {found.versus_calls:,} calls.")
    return lines


def _qualifications(found: Findings) -> list[str]:
    caveats = {(each.key.learner, each.grade.caveat): None for each in found.entries}
    caveats |= {(found.versus or "", gap.caveat): None for e in found.entries for gap in e.gaps if not e.grade.caveat}
    lines = [printable(f"Only bounds are given for {name}: {caveat}.") for name, caveat in caveats if caveat]
    if any(each.grade.may_go_on for each in found.entries):
        lines.append("Where the horizon caps a worst case, `mistake_bound` gives the one over every horizon.")
    return lines + [_OF_SEEDS] * found.has_seeds


def text(found: Findings) -> str:
    parts = [each.text() for each in _tables(found)]
    parts += [
        f"{printable(entry.name)} is conservative: it is shown only its mistakes."
        for entry in found.entries
        if entry.conservative
    ]
    for entry in found.entries:
        if (transcript := entry.grade.transcript) is not None and not entry.grade.of_random_learner:
            heading = f"Hardest sequence{'' if entry.grade.exact else ' found'} for {printable(entry.name)}"
            lines = [heading, up_to_the_last_gain(transcript)]
            if slip := entry.slip:
                lines.append(
                    f"Its first slip is in round {slip.round}, where optimal play would have conceded "
                    f"{slip.value_given_up:.4g} less. Before that round: {slip.position}"
                )
            parts.append("\n".join(lines))
        for heading, sequence, runs in _sequences(found, entry):  # other runs may gain where this one does not
            parts.append(f"{heading}\n{(transcript_text if runs else up_to_the_last_gain)(sequence)}")
    return "\n\n".join(parts)


def page(found: Findings) -> str:
    """HTML for a notebook, in which each sequence is folded away under its heading."""
    folded = [
        f'<details><summary class="tex2jax_ignore mathjax_ignore">{html.escape(heading)}</summary>'
        f"{sequence._repr_html_()}</details>"
        for entry in found.entries
        for heading, sequence, _ in _sequences(found, entry)
    ]
    return "".join([*(each.html() for each in _tables(found)), *folded])


def _tables(found: Findings) -> list[Report]:
    is_shown = (True, found.has_seeds, found.adversaries)
    return [table(found, name) for name, shown in zip(TABLES, is_shown, strict=True) if shown]


def _grades(found: Findings, title: str, groups: Sequence[Group], with_slips: bool) -> Report:
    columns: dict[str, Sequence[object]] = {"learner": list(map(_label, groups))}
    columns[f"worst-case {found.game.score.name}"] = [grade_cell(group.spreads["worst_case"]) for group in groups]
    if found.has_estimates:
        columns["mean on one sequence"] = [estimate_cell(group.spreads["worst_case"]) for group in groups]
    if not isinstance(found.game, OrderGame):
        columns["above the value"] = [grade_cell(group.spreads["distance"]) for group in groups]
        if with_slips:
            slips = [group.entries[0].slip if len(group.entries) == 1 else None for group in groups]
            columns["first slip"] = [f"round {slip.round}" if slip else "" for slip in slips]
    if found.versus:
        for key, heading in zip(GAP_KEYS, (f"gap over {found.versus}", f"gap of {found.versus} over it"), strict=True):
            columns[heading] = [gap_cell(each.spreads[key]) if key in each.spreads else "" for each in groups]
    if found.max_calls:
        columns["calls"] = [_calls_cell(group) for group in groups]
    return Report(title, list(columns), list(zip(*columns.values(), strict=True)))


def _label(group: Group) -> str:
    return f"{group.name} ({len(group.entries)} seeds)" if len(group.entries) > 1 else group.name


def _calls_cell(group: Group) -> Cell | str:
    calls = [entry.calls for entry in group.entries if entry.calls is not None]
    return mean_cell(calls) if len(calls) > 1 else "".join(f"{each:,}" for each in calls)


def _means(found: Findings) -> Report:
    rows: list[Sequence[object]] = []
    for group in by_learner(found.entries):
        if len(group.entries) > 1:
            means = [[entry.means[adversary].mean for entry in group.entries] for adversary in found.adversaries]
            rows.append([_label(group), *map(mean_cell, means)])
        rows += [[entry.name, *(_mean_text(*mean) for mean in entry.means.values())] for entry in group.entries]
    title = f"Mean {found.game.score.name} in {found.episodes} games, with its 95% confidence interval"
    return Report("\n".join([title, *[_OF_SEEDS] * found.has_seeds]), ["learner", *found.adversaries], rows)


def _means_for_paper(found: Findings) -> Report:
    """Each estimate has its interval in the row below, since a note for each would outgrow the table."""
    estimate, interval = f"Estimate: the mean of {found.episodes} games.", "95% confidence interval of the mean above."
    rows: list[Sequence[object]] = []
    for group in by_learner(found.entries):
        if len(group.entries) > 1:
            cells = []
            for means in zip(*(entry.means.values() for entry in group.entries), strict=True):
                cell, is_estimate = mean_cell([each.mean for each in means]), any(low < high for _, low, high in means)
                cells.append(cell._replace(notes=[*[estimate] * is_estimate, *cell.notes]))
            rows.append([_label(group), *cells])
        for entry in group.entries:
            own = entry.means.values()
            rows.append([entry.name, *(Cell("", rounded(mean), [estimate] * (low < high)) for mean, low, high in own)])
            if any(below := [Cell("", bracket(low, high), [interval]) if low < high else "" for _, low, high in own]):
                rows.append(["", *below])
    return Report(f"Mean {found.game.score.name} against each adversary", ["learner", *found.adversaries], rows)


def _mean_text(mean: float, low: float, high: float) -> str:
    if low == high:
        return f"{round(mean, 9) + 0.0:.8g}"
    margin = max(high - mean, mean - low)
    digits = 3 if margin >= 0.01 else 1 - math.floor(math.log10(margin))  # so that rounding does not eat the margin
    if not math.isclose(high - mean, mean - low, rel_tol=1e-6):  # the interval ends at a score that none can pass
        return f"{mean:.{digits}f} {bracket(low, high)}"
    return f"{mean:.{digits}f} ± {margin:.{digits}f}"


def _sequences(found: Findings, entry: Entry) -> Iterator[tuple[str, Transcript, int]]:
    """A heading, the sequence and its number of runs, for the estimate and for each gap that has a sequence."""
    titles = f"Gap of {entry.name} over {found.versus}", f"Gap of {found.versus} over {entry.name}"
    headings = [(f"{title}: {gap_cell(Spread([gap]))}", gap) for title, gap in zip(titles, entry.gaps, strict=False)]
    if estimate := estimate_cell(Spread([entry.grade])).text:
        headings.insert(0, (f"Sequence with the highest mean found for {entry.name}: {estimate}", entry.grade))
    for heading, grade in headings:
        if grade.transcript is not None:
            yield (
                printable(heading + f". This is one of {grade.runs} runs." * bool(grade.runs)),
                grade.transcript,
                grade.runs,
            )
