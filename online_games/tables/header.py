"""Whether the first row of a text file is a header."""

from collections import Counter
from dataclasses import replace
from typing import Literal

import numpy as np

from online_games.core.errors import InputError
from online_games.tables.cells import counts_up, distinct, is_text, is_tick, is_unreadable_value, kind_of, value_of
from online_games.tables.labelled_header import heads_labelled_rows
from online_games.tables.rows import may_name_summary
from online_games.tables.sheet import Sheet

SAMPLE_ROWS, SAMPLE_COLUMNS = 50, 1000
# What a table's cells are, which decides whether a row of numbers can be its header.
Content = Literal["bits", "losses", "examples", "features", "labelled"]


def with_header(sheet: Sheet, content: Content) -> Sheet:
    told = sheet.options.header
    filled = np.flatnonzero(~sheet.blanks().all(axis=1))
    first, *later = sheet.cells[filled[: SAMPLE_ROWS + 1], :SAMPLE_COLUMNS].tolist()
    if labelled := content == "labelled":  # a sorted file shows a category only in rows that are far apart
        verdict = heads_labelled_rows(sheet.cells[filled[0]].tolist(), sheet.cells[filled[1:]].T.tolist())
    else:
        verdict = _differs_from_body(first, later)
    if sheet.header and verdict is False and told is not False:
        return sheet
    sheet = replace(sheet, header=None)
    if told is not None:
        return sheet.with_first_row_as_header() if told else sheet
    if not labelled:
        verdict = verdict or _numbers_are_names(first, later, content)
        if _looks_like_values(first, later) if verdict else _looks_like_names(first, later):
            verdict = f"({','.join(first)[:40]}) could be a header"
    settle = f"If it is a header, {sheet.advice('header', True)}; if it is data, {sheet.advice('header', False)}"
    if isinstance(verdict, str):
        raise InputError(f"{sheet.source}: row {sheet.lines[0]} {verdict} or data. {settle}")
    return sheet.with_first_row_as_header() if verdict else sheet


def is_header(first: list[str], later: list[list[str]], content: Content) -> bool | str:
    """Whether the row is a header for the later ones, or else the reason for doubt."""
    if content == "labelled":
        return heads_labelled_rows(first, list(zip(*later, strict=True)))
    return _differs_from_body(first, later) or _numbers_are_names(first, later, content)


def _differs_from_body(first: list[str], later: list[list[str]]) -> bool | str:
    """Whether the first row has names where the rows below have values, or else the reason for doubt."""
    if has_ticks := any(is_tick(cell) for row in later for cell in row):  # a row such as Total would count them
        later = [row for row in later if any(map(is_tick, row)) or not any(map(may_name_summary, row))]
    columns = list(zip(*later, strict=True))
    if later and first[0] == "" and distinct(first):  # the corner that pandas leaves above its index
        labels = columns[0]
        if (all(map(is_text, labels)) and not all(map(is_tick, labels))) or (len(labels) > 2 and counts_up(labels)):
            return True
    named: list[str] = []
    alike: list[str] = []
    above_ticks = False
    may_be_names = len(first) > 1 and distinct(first)
    for cell, below in zip(first, columns, strict=False):
        kind, kinds = kind_of(cell), Counter(map(kind_of, below))
        if has_ticks and all(map(is_tick, filter(None, below))):
            above_ticks |= bool(cell) and not is_tick(cell)
        elif kinds["number"] + kinds["word"] > kinds["text"] and kind != "missing":
            # The letters t, f, y and n are values too, but not above values that are spelt out.
            spelt_out = not kinds["word"] or (may_be_names and not any(map(_is_letter_for_a_bit, below)))
            (named if kind == "text" or (_is_letter_for_a_bit(cell) and spelt_out) else alike).append(cell)
    if not named:
        return not alike and (above_ticks or (all(map(is_text, first)) and not any(map(is_tick, first))))
    numbered = alike and counts_up(alike) and (int(alike[-1]) > 1 or first[0].lower() in ("index", "id"))
    if not alike or numbered or named[0].startswith("# "):
        return True
    return f"mixes names ({named[0]!r}) with values ({alike[0]!r}), so it could be a header"


def _numbers_are_names(first: list[str], later: list[list[str]], content: Content) -> bool | str:
    """Numbers are a header if they count 0, 1, 2, …, follow an empty corner, or are distinct and stand above bits."""

    def not_bits(row: list[str]) -> int:
        cells = row if is_text(row[-1]) else row[1:]
        return sum(kind_of(cell) == "number" and abs(value_of(cell)) not in (0, 1) for cell in cells)

    above_words = set(map(kind_of, first)) == {"number"} and all(kind_of(c) == "word" for row in later for c in row)
    above_bits = content == "bits" and not_bits(first) >= 2 and not any(map(not_bits, later))
    if later and distinct(first) and (above_words or above_bits):
        return True
    if content == "features":
        return first[0] == "" and len(first) > 1
    heading = next((cell for cell in first[1:] if is_text(cell) and not is_tick(cell)), None)  # of the rows' names
    numbers = first[1:] if kind_of(first[0]) in ("text", "missing") else [cell for cell in first if cell != heading]
    if not numbers or not counts_up(numbers) or numbers == ["1"]:
        return False
    if int(numbers[-1]) > 1 or first[0] == "":
        return True
    return bool(later) and f"reads {','.join(numbers)}, which could be a header of numbers"


def _is_letter_for_a_bit(cell: str) -> bool:
    return len(cell) == 1 and kind_of(cell) == "word"


def _looks_like_values(header: list[str], later: list[list[str]]) -> bool:
    above_words = any(kind_of(cell) == "word" for row in later for cell in row)
    are_bits = above_words and {cell.lower() for cell in header} in ({"t", "f"}, {"y", "n"})
    return are_bits or all(map(is_unreadable_value, header[1:] or header))


def _looks_like_names(first: list[str], later: list[list[str]]) -> bool:
    """Whether the row holds distinct words, such as `yes,no`, that no later row uses."""
    words = [cell for cell in first if not is_text(cell)]
    if not (later and words and distinct(words) and all(kind_of(cell) == "word" for cell in words)):
        return False
    below = {cell for row in later for top, cell in zip(first, row, strict=True) if not is_text(top)}
    # Bits have two spellings, so a third one stands out.
    return len(words) > 2 or (below.isdisjoint(words) and len(below) + len(words) > 2)
