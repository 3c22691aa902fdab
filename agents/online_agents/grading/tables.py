"""A comparison as tables and sequences, for people to read."""

import html
import math
from collections.abc import Iterator, Sequence

from online_agents.grading.entries import GAP_KEYS, Entry
from online_agents.grading.findings import Findings
from online_agents.grading.reports import Report, up_to_the_last_gain
from online_agents.grading.seeds import Group, Spread, by_learner, by_seed, mean_and_range
from online_games import OrderGame, Transcript
from online_games.interface.files import printable, transcript_text

TABLES = ("grades", "seeds", "means")
_OF_SEEDS = "For several seeds, a cell gives their mean, and their range in parentheses."


def table(found: Findings, name: str, with_slips: bool = True) -> Report:
    if name == "means":
        return _means(found)
    if name == "seeds":
        return _grades(found, "Each seed", by_seed(found.entries), with_slips)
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
    caveats = {(each.key.learner, each.grade.caveat): None for each in found.entries}
    caveats |= {(found.versus or "", gap.caveat): None for e in found.entries for gap in e.gaps if not e.grade.caveat}
    lines += [printable(f"Only bounds are given for {name}: {caveat}.") for name, caveat in caveats if caveat]
    if any(each.grade.may_go_on for each in found.entries):
        lines.append("Where the horizon caps a worst case, `mistake_bound` gives the one over every horizon.")
    lines += [_OF_SEEDS] * found.has_seeds
    return _grades(found, "\n".join([*lines, ""]), by_learner(found.entries), with_slips)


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
    columns = {"learner": list(map(_label, groups))}
    columns[f"worst-case {found.game.score.name}"] = [group.spreads["worst_case"].text() for group in groups]
    if found.has_estimates:
        columns["mean on one sequence"] = [group.spreads["worst_case"].estimate_text() for group in groups]
    if not isinstance(found.game, OrderGame):
        columns["above the value"] = [group.spreads["distance"].text() for group in groups]
        if with_slips:
            slips = [group.entries[0].slip if len(group.entries) == 1 else None for group in groups]
            columns["first slip"] = [f"round {slip.round}" if slip else "" for slip in slips]
    if found.versus:
        for key, heading in zip(GAP_KEYS, (f"gap over {found.versus}", f"gap of {found.versus} over it"), strict=True):
            columns[heading] = [_gap_text(each.spreads[key]) if key in each.spreads else "" for each in groups]
    if found.max_calls:
        columns["calls"] = [_calls_text(group) for group in groups]
    return Report(title, list(columns), list(zip(*columns.values(), strict=True)))


def _label(group: Group) -> str:
    return f"{group.name} ({len(group.entries)} seeds)" if len(group.entries) > 1 else group.name


def _gap_text(gap: Spread) -> str:
    return "; ".join(filter(None, [gap.text(says_exact=True), gap.estimate_text()]))


def _calls_text(group: Group) -> str:
    calls = [entry.calls for entry in group.entries if entry.calls is not None]
    return mean_and_range(calls) if len(calls) > 1 else "".join(f"{each:,}" for each in calls)


def _means(found: Findings) -> Report:
    rows = []
    for group in by_learner(found.entries):
        if len(group.entries) > 1:
            means = [[entry.means[adversary].mean for entry in group.entries] for adversary in found.adversaries]
            rows.append([_label(group), *map(mean_and_range, means)])
        rows += [[entry.name, *(_mean_text(*mean) for mean in entry.means.values())] for entry in group.entries]
    title = f"Mean {found.game.score.name} in {found.episodes} games, ± its 95% confidence interval"
    return Report("\n".join([title, *[_OF_SEEDS] * found.has_seeds]), ["learner", *found.adversaries], rows)


def _mean_text(mean: float, low: float, high: float) -> str:
    if low == high:
        return f"{round(mean, 9) + 0.0:.8g}"
    margin = max(high - mean, mean - low)
    digits = 3 if margin >= 0.01 else 1 - math.floor(math.log10(margin))  # so that rounding does not eat the margin
    return f"{mean:.{digits}f} ± {margin:.{digits}f}"


def _sequences(found: Findings, entry: Entry) -> Iterator[tuple[str, Transcript, int]]:
    """A heading, the sequence and its number of runs, for the estimate and for each gap that has a sequence."""
    titles = f"Gap of {entry.name} over {found.versus}", f"Gap of {found.versus} over {entry.name}"
    headings = [(f"{title}: {_gap_text(Spread([gap]))}", gap) for title, gap in zip(titles, entry.gaps, strict=False)]
    if estimate := Spread([entry.grade]).estimate_text():
        headings.insert(0, (f"Sequence with the highest mean found for {entry.name}: {estimate}", entry.grade))
    for heading, grade in headings:
        if grade.transcript is not None:
            yield (
                printable(heading + f". This is one of {grade.runs} runs." * bool(grade.runs)),
                grade.transcript,
                grade.runs,
            )
