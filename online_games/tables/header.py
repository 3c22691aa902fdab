"""Whether the first row of a text file is a header."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from online_games.core.errors import InputError
from online_games.tables.cells import counts_up, is_tick, is_unreadable_value, kind_of, value_of
from online_games.tables.rows import may_name_summary
from online_games.tables.sheet import Sheet

SAMPLE_ROWS = 50
# Given a first row that looks like the later ones, and those rows, says whether it is a header all the same.
NumbersAreNames = Callable[[list[str], list[list[str]]], bool]


class _Ambiguous(Exception):
    """The first row could be a header or data."""


def with_header(sheet: Sheet, numbers_are_names: NumbersAreNames) -> Sheet:
    if sheet.options.header is not None:
        return first_row_as_header(sheet) if sheet.options.header else sheet
    first, *later = sheet.cells[~sheet.blanks().all(axis=1)][: SAMPLE_ROWS + 1].tolist()
    settle = f"If it is a header, {sheet.advice('header', True)}; if it is data, {sheet.advice('header', False)}"
    try:
        is_header = _differs_from_body(first, later) or numbers_are_names(first, later)
    except _Ambiguous as doubt:
        raise InputError(f"{sheet.source}: row {sheet.lines[0]} {doubt}. {settle}") from None
    if _looks_like_values(first, later) if is_header else _looks_like_names(first, later):
        taken = "a header" if is_header else "data"
        sheet.warn(f"row {sheet.lines[0]} ({','.join(first)[:40]}) is taken for {taken}. {settle}")
    return first_row_as_header(sheet) if is_header else sheet


def first_row_as_header(sheet: Sheet) -> Sheet:
    if len(sheet.cells) == 1:
        raise InputError(f"{sheet.source}: the table is empty: it has a header and no rows")
    columns = [str(cell) for cell in sheet.cells[0]]
    return replace(sheet, cells=sheet.cells[1:], columns=columns, has_header=True, lines=sheet.lines[1:])


def is_default_header(first: list[str], later: list[list[str]]) -> bool:
    """Whether the first row is the 0, 1, 2, … that pandas writes for unnamed columns, perhaps after a name."""
    numbers = first[1:] if kind_of(first[0]) in ("text", "missing") else first
    if not numbers or not counts_up(numbers) or numbers == ["1"]:
        return False
    if int(numbers[-1]) > 1 or first[0] == "":
        return True
    if not later:
        return False
    raise _Ambiguous(f"reads {','.join(numbers)}, which could be a header of numbers or data")


def names_points(first: list[str], later: list[list[str]]) -> bool:
    """In a table of bits, a row of distinct numbers above rows of bits can only be a header."""

    def not_bits(row: list[str]) -> int:
        return sum(kind_of(cell) == "number" and abs(value_of(cell)) not in (0, 1) for cell in row[1:])

    stands_out = bool(later) and _distinct(first) and not_bits(first) >= 2 and not any(map(not_bits, later))
    return stands_out or is_default_header(first, later)


def _distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _is_letter_for_a_bit(cell: str) -> bool:
    return len(cell) == 1 and kind_of(cell) == "word"


def _looks_like_values(header: list[str], later: list[list[str]]) -> bool:
    names = header[1:] or header
    letters = {cell.lower() for cell in header}
    above_words = any(kind_of(cell) == "word" for row in later for cell in row)
    return all(map(is_unreadable_value, names)) or (above_words and letters in ({"t", "f"}, {"y", "n"}))


def _looks_like_names(first: list[str], later: list[list[str]]) -> bool:
    """Distinct words, such as `yes,no`, that no later row uses."""
    words = first[1:] if kind_of(first[0]) == "text" else first
    if not (later and words and _distinct(words) and all(kind_of(cell) == "word" for cell in words)):
        return False
    below = {cell for row in later for cell in row[-len(words) :]}
    # Bits have two spellings, so a third one stands out.
    return len(words) > 2 or (below.isdisjoint(words) and len(below) + len(words) > 2)


def _has_empty_corner(first: list[str], later: list[list[str]]) -> bool:
    """As pandas leaves above its index."""
    labels = [row[0] for row in later]
    are_names = all(kind_of(label) == "text" for label in labels) and not all(map(is_tick, labels))
    return first[0] == "" and (are_names or (len(labels) > 2 and counts_up(labels)))


def _numbers_above_words(first: list[str], later: list[list[str]]) -> bool:
    return {kind_of(cell) for cell in first} == {"number"} and {kind_of(c) for row in later for c in row} == {"word"}


def _names_above_ticks(first: list[str], later: list[list[str]]) -> bool | None:
    """None unless some column holds ticks and blanks alone, apart from the counts in a row such as Total."""
    later = [row for row in later if not may_name_summary(row[0]) or any(map(is_tick, row))] or later
    columns = [set(column) - {""} for column in zip(*later, strict=True)]
    ticked = [all(map(is_tick, marks)) for marks in columns]
    if not all(ticked):
        ticked[0] = ticked[0] and any(ticked[1:])  # a first column that stands alone may hold the name x
    if not any(is_ticked and marks for is_ticked, marks in zip(ticked, columns, strict=True)):
        return None
    return any(is_ticked and cell and not is_tick(cell) for is_ticked, cell in zip(ticked, first, strict=True))


def _differs_from_body(first: list[str], later: list[list[str]]) -> bool:
    """Whether the first row has text where the rows below have values."""
    if not later:
        return all(kind_of(cell) == "text" for cell in first) and not all(map(is_tick, first[1:] or first))
    if _distinct(first) and (_has_empty_corner(first, later) or _numbers_above_words(first, later)):
        return True
    if (above_ticks := _names_above_ticks(first, later)) is not None:
        return above_ticks
    may_be_names = len(first) > 1 and _distinct(first)
    named, alike = [], []
    for cell, below in zip(first, zip(*later, strict=True), strict=True):
        kinds = Counter(map(kind_of, below))
        if kinds["number"] + kinds["word"] > kinds["text"]:
            kind = kind_of(cell)
            # The letters t, f, y and n are values too, but not above values that are spelt out.
            spelt_out = may_be_names and not any(map(_is_letter_for_a_bit, below))
            if kind == "text" or (_is_letter_for_a_bit(cell) and (spelt_out or not kinds["word"])):
                named.append(cell)
            elif kind != "missing":
                alike.append(cell)
    if named and alike and not (counts_up(alike) and (int(alike[-1]) > 1 or first[0].lower() in ("index", "id"))):
        raise _Ambiguous(f"mixes names ({named[0]!r}) with values ({alike[0]!r}), so it could be a header or data")
    return bool(named) or (not alike and all(kind_of(cell) == "text" for cell in first))
