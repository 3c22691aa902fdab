"""Wide files, separators inside names, NumPy's comments, names in any column, and damaged NPY files."""

import csv
import io
import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import online_games as og

BITS = [[0, 1], [1, 1], [1, 0]]
ROUNDS = [[0.2, 0.4], [0.4, 0.8], [0.1, 0.3]]
NAMES = ("bat", "owl", "cat")
POINTS = pd.DataFrame([[0, 1, 1], [1, 0, 1]], columns=NAMES)


def losses(source, **options):
    return og.replay(source, **options).outcomes.tolist()


def examples(source, hypotheses=POINTS):
    replay = og.replay(source, hypotheses)
    return replay.instances.tolist(), replay.outcomes.tolist()


def numpy_text(rows, **options):
    np.savetxt(text := io.StringIO(), rows, **options)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t| ")
def test_a_row_longer_than_the_csv_modules_field_limit(saved, separator):
    limit = csv.field_size_limit()
    table = np.random.default_rng(0).integers(2, size=(2, limit // 24))
    path = saved("Title\n" + numpy_text(table, delimiter=separator))
    assert losses(path) == og.hypothesis_class(path).table.tolist() == table.tolist()
    assert og.hypothesis_class("thresholds:2", features=path).features.tolist() == table.tolist()
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(("separator", "mark"), list(itertools.permutations(",;\t| ", 2)))
def test_names_hold_any_other_separator(saved, separator, mark):
    names, columns = [mark.join(name) for name in ("ab", "ac", "bcd")], (f"p{mark}q", f"r{mark}s")
    for header in (True, False):
        hypotheses = og.hypothesis_class(
            saved(pd.DataFrame(BITS[::-1], names, columns).to_csv(sep=separator, header=header))
        )
        assert (hypotheses.table.tolist(), hypotheses.hypothesis_names) == (BITS[::-1], tuple(names))
        assert hypotheses.point_names == (columns if header else None)
    path = saved(pd.DataFrame(ROUNDS, names, columns).rename_axis("name").to_csv(sep=separator))
    points = pd.DataFrame(POINTS.to_numpy(), columns=names)
    assert losses(path) == og.hypothesis_class(points, features=path).features.tolist() == ROUNDS
    assert examples(saved(f"{names[2]}{separator}1\n{names[0]}{separator}0\n"), points) == ([2, 0], [1, 0])


def test_names_that_are_lists_of_numbers_and_decimal_commas(saved):
    assert losses(saved("name,a,b\n1|2|3|4,.2,.4\n1|2|3|5,.4,.8\n2|3|4|5,.1,.3\n")) == ROUNDS
    assert losses(saved("Losses, May, 2026\n0,2;0,4\n0,4;0,8\n0,1;0,3\n")) == ROUNDS
    assert losses(saved("Mon;0,2\nTue;0,4\n")) == [[0.2], [0.4]]
    assert losses(saved("Losses, May\n# day;a\nMon;0,1\nTue;0,0\n")) == [[0.1], [0.0]]


def test_a_title_with_a_comma_is_not_the_header_of_a_numbered_frame(saved):
    assert losses(saved("Losses, May\n" + pd.DataFrame(ROUNDS, NAMES).to_csv())) == ROUNDS


TITLES = [
    ("Results, May 2026", ","),
    ("Results,May 2026", ","),
    ("Results, May 2026", ", "),
    ("Losses; second run", ";"),
    ("Results, 2026", ","),
    ("My results", " "),
    ("Results 2026", " "),
]


@pytest.mark.parametrize(("title", "separator"), TITLES)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_title_as_wide_as_the_table(saved, title, separator, gap):
    def table(header, rows):
        return saved(title + gap + numpy_text(rows, delimiter=separator, header=header, comments="", fmt="%g"))

    for names in ("pq", "tf"):
        hypotheses = og.hypothesis_class(table(separator.join(names), BITS))
        assert (hypotheses.table.tolist(), hypotheses.point_names) == (BITS, tuple(names))
    assert losses(table(f"1{separator}2", ROUNDS)) == ROUNDS
    for read, rows in ((og.hypothesis_class, BITS), (og.replay, ROUNDS)):
        for header in (None, True):
            with pytest.raises(og.InputError, match=r"row 1 .* a title above the header 0,1"):
                read(table(f"0{separator}1", rows), header=header)


@pytest.mark.parametrize("header", ["p,q", "expert one,expert two", '"Results", "May 2026"', "May 2025,May 2026"])
def test_a_plain_header_above_a_row_that_counts_is_no_title(saved, header):
    assert losses(saved(f"{header}\n0,1\n1,1\n1,0\n")) == BITS


@pytest.mark.parametrize("number", [0, 1])
def test_a_hash_above_the_index_of_one_row(saved, number):
    path = saved(f"# p q\n{number} 0 1\n")
    for read in (og.hypothesis_class, og.replay):
        with pytest.raises(og.InputError, match=r"a comment, or a header whose #.*index=True.*index=False"):
            read(path)
    assert og.hypothesis_class(path, index=True).point_names == ("p", "q")
    assert losses(path, index=True) == losses(path, header=True) == [[0, 1]]
    assert losses(path, index=False) == losses(path, header=False) == [[number, 0, 1]]


def test_a_class_of_one_column_takes_under_15_times_its_file(saved):
    path = saved("a\n" + "0\n1\n" * 25_000)
    tracemalloc.start()
    try:
        assert og.hypothesis_class(path).table.tolist() == [[False], [True]]
        assert tracemalloc.get_traced_memory()[1] < 15 * path.stat().st_size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("delimiter", [" ", ",", ";", "\t", ", "])
@pytest.mark.parametrize("names", [("p", "q"), ("x", "y"), ("0.1", "0.5"), ("0", "1")])
@pytest.mark.parametrize("title", ["", "Run 7, seed 3\n\n"])
def test_numpys_header_and_footer(saved, delimiter, names, title):
    options = {"delimiter": delimiter, "header": title + delimiter.join(names), "footer": "the end", "fmt": "%g"}
    hypotheses = og.hypothesis_class(saved(numpy_text(BITS, **options)))
    assert (hypotheses.table.tolist(), hypotheses.point_names) == (BITS, names)
    assert examples(saved(numpy_text(BITS, **options))) == ([0, 1, 1], [1, 1, 0])
    path = saved(numpy_text(ROUNDS, **options))
    assert losses(path) == losses(path, header=True) == ROUNDS
    assert losses(path, ignore=[names[0]]) == [row[1:] for row in ROUNDS]
    assert og.hypothesis_class("thresholds:3", features=path).feature_names == names


@pytest.mark.parametrize(
    ("text", "points", "names"),
    [
        ("# p, q\n0 1\n1 1\n1 0\n", ("p", "q"), None),
        ("# my class\np q\n0 1\n1 1\n1 0\n", ("p", "q"), None),
        ('# "a class of three\n0.0 1.0\n# more\n1.0 1.0\n1.0 0.0\n', None, None),
        ("Results, May, 2026, final\n# p,q\n0,1\n1,1\n1,0\n", ("p", "q"), None),
        ("# seed, 3, 4\np,q\n# first, second\n0,1\n1,1\n1,0\n# rows, 3, 2\n", ("p", "q"), None),
        ("# a licence, with, commas\n" * 60 + "p,q\n0,1\n1,1\n1,0\n", ("p", "q"), None),
        ("#,p,q\n1,0,1\n2,1,1\n3,1,0\n", ("p", "q"), ("1", "2", "3")),
        ("# p q\n1 0 1\n2 1 1\n3 1 0\n", ("p", "q"), ("1", "2", "3")),
        ("name,p,q\n# a,0,1\n# b,1,1\n#c,1,0\n", ("p", "q"), ("# a", "# b", "#c")),
        ("p,name,q\n0,a,1\n1,b,1\n1,c,0\n", ("p", "q"), ("a", "b", "c")),
        ("no,yes,bat\nyes,yes,owl\nyes,no,cat\n", None, NAMES),
        (",X,bat\nX,X,owl\nX,,cat\n", None, NAMES),
        ("p,q,id\n0,1,7\n1,1,8\n1,0,9\n", ("p", "q"), ("7", "8", "9")),
        ("10,20,name\n0,1,bat\n1,1,owl\n1,0,cat\n", ("10", "20"), NAMES),
    ],
)
def test_comments_and_names_are_told_from_data(saved, text, points, names):
    hypotheses = og.hypothesis_class(saved(text))
    assert (hypotheses.table.tolist(), hypotheses.point_names, hypotheses.hypothesis_names) == (BITS, points, names)


def test_a_row_whose_name_starts_like_a_comment_is_kept_beside_a_note(saved):
    assert losses(saved("name,a,b,note\n# 1,.2,.4,ok\n# 2,.4,.8,\nlast,.1,.3,ok\n"), ignore=["note"]) == ROUNDS
    with pytest.raises(og.InputError, match="ragged: row 3"):
        losses(saved("name,a,b\n# 1,.2,.4\n# 2,.4\n# 3,.1,.3\n"))


@pytest.mark.parametrize("heading", ["name", "animal"])
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("form", ["frame", "file", "file with index"])
def test_names_in_any_column(saved, heading, place, form):
    def table(rows, names=NAMES, columns=("p", "q")):
        frame = pd.DataFrame(rows, columns=columns)
        frame.insert(place, heading, names)
        return frame if form == "frame" else saved(frame.to_csv(index=form != "file"))

    hypotheses = og.hypothesis_class(table(BITS))
    assert (hypotheses.table.tolist(), hypotheses.hypothesis_names) == (BITS, NAMES)
    assert losses(table(ROUNDS)) == losses(table(ROUNDS), ignore=[heading]) == ROUNDS
    assert og.hypothesis_class(POINTS, features=table(ROUNDS[::-1], NAMES[::-1])).features.tolist() == ROUNDS
    assert examples(table(BITS), "thresholds:2") == ([0, 1, 1], [1, 1, 0])
    assert losses(table([*ROUNDS, [0.7, 1.5]], [*NAMES, "Total"])) == ROUNDS


def test_names_that_hold_numbers_in_a_later_column(saved):
    path = saved("a,b,model\n.2,.4,SVM C=0.1\n.4,.8,3-NN\n.1,.3,tree\n")
    with pytest.raises(og.InputError, match=r"column 'model'.* names or data.*--ignore model"):
        losses(path)
    assert losses(path, ignore=["model"]) == ROUNDS


def test_the_label_may_come_before_the_point(saved):
    for text in ("label,point\n1,cat\n0,bat\n", "yes,cat\nno,bat\n", "label,point\n1,2\n0,0\n"):
        assert examples(saved(text)) == ([2, 0], [1, 0])
    assert examples(saved("label,point\n1,0\n1,1\n")) == ([0, 1], [1, 1])


def test_features_follow_point_numbers_in_a_later_column(saved):
    path = saved("size,point\n30,2\n10,0\n20,1\n")
    with pytest.warns(UserWarning, match="by their numbers"):
        assert og.hypothesis_class("thresholds:3", features=path).features.tolist() == [[10], [20], [30]]


@pytest.mark.parametrize(
    "cells", [("oops",), ("low", "low", "high"), ("error", "timeout"), ("10%", "20%"), ("a", "1", "b"), ("X", "✓")]
)
def test_a_later_column_that_could_be_data_is_refused(saved, cells):
    path = saved("a,b,c\n" + "".join(f"0,1,{cell}\n" for cell in cells))
    for read in (og.replay, og.hypothesis_class):
        with pytest.raises(og.InputError, match="column 'c'"):
            read(path)


def test_a_numbered_header_beside_names_is_not_a_hypothesis(saved):
    with pytest.raises(og.InputError, match="header of numbers or data"):
        og.hypothesis_class(saved("0,1,name\n1,1,bat\n1,0,owl\n"))


def test_a_damaged_npy_gives_one_line(tmp_path):
    np.save(whole := io.BytesIO(), ROUNDS)
    np.savez(archive := io.BytesIO(), ROUNDS)
    good, path = whole.getvalue(), tmp_path / "losses.npy"
    edits = [(b"}", b" "), (b"(3, 2)", b"(2, 2)"), (b"(3, 2)", b"(9, 2)"), (b"<f8", b",f8"), (b"v\0{", b"\xff\xff{")]
    damaged = [good.replace(*edit) + b" " * 70_000 * (edit is edits[-1]) for edit in edits]
    for content in (*damaged, *(good[:size] for size in range(0, len(good), 9)), archive.getvalue(), b"PK\3\4"):
        path.write_bytes(content)
        with pytest.raises(og.InputError, match=r"\A.*losses\.npy is not an NPY file.*\Z"):
            og.replay(path)
