"""Labelled data from every kind of source, held against the values that were written."""

import csv
import itertools
import json
import string

import numpy as np
import pandas as pd
import pytest
import scipy.io.arff
import scipy.sparse
from river import datasets, stream
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import online_games as og
from birds import BIRDS, KINDS, ROWS, X, Y, labels
from online_games.tables.labelled import LabelledData, labelled_data


def values(data):
    return [list(row.values()) for row in data.rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("title", ["", "Birds\n\n", "Birds, by coast, May 2026\n", "# made by a script\n"])
@pytest.mark.parametrize("missing", ["", "NA", "?", "NaN"])
def test_a_table_reads_the_same_however_it_is_saved(saved, separator, title, missing):
    for header, gap in itertools.product([True, False], ["", "\n", 2 * separator + "\n"]):
        if not header and title.startswith("Birds,"):
            continue  # nothing tells such a title from a header
        lines = BIRDS.to_csv(sep=separator, na_rep=missing, header=header, index=False).splitlines(keepends=True)
        data = labelled_data(saved(title + "".join(lines[:3]) + gap + "".join(lines[3:]) + gap))
        assert (values(data), labels(data)) == ([list(row.values()) for row in ROWS], KINDS)
        assert data.feature_names == (("mass", "coast") if header else ("x0", "x1"))
        assert not header or data.digest == labelled_data(BIRDS).digest


def test_what_was_read_is_said(saved):
    data = labelled_data(saved(BIRDS.to_csv(sep=";", decimal=",")))
    assert (data.rows, data.classes, data.labels.tolist()) == (ROWS, ("gull", "Skua", "tern"), [2, 0, 2, 1, 0, 1])
    assert (data.text_columns, data.missing_columns, data.label_name) == (("coast",), ("mass", "coast"), "Kind")
    assert str(data).splitlines() == [
        "table.csv: 6 rows, 2 features",
        "label: column 'Kind', with 3 classes: 'gull' (2), 'Skua' (2), 'tern' (2)",
        "text: 'coast'",
        "missing values: 'mass', 'coast'",
        "left out: ''",
    ]
    with pytest.raises(og.InputError, match="column 'coast' holds text"):
        data.matrix()
    np.testing.assert_array_equal(labelled_data(BIRDS, ignore="COAST").matrix(), BIRDS[["mass"]])


@pytest.mark.parametrize("label", ["Kind", "KIND", " kind", 1, -2, "1", "-2", np.int64(1)])
def test_the_label_by_name_or_position(saved, label):
    frame = BIRDS[["mass", "Kind", "coast"]]
    for source in (frame, saved(frame.to_csv(index=False))):
        data = labelled_data(source, label)
        assert (data.rows, labels(data)) == (ROWS, KINDS)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("10 9 +1 9.0", (1, 9, 10)),
        ("0.5 1 1 0.5", (0.5, 1)),
        ("TRUE false True FALSE", (False, True)),
        ("yes no no yes", ("no", "yes")),
        ("+ - - +", ("+", "-")),
        ("None mild None mild", ("mild", "None")),
        ("1 2 3+ 3+", ("1", "2", "3+")),
        ("9007199254740993 1 1 1", (1, 9007199254740993)),
    ],
)
def test_labels_are_as_written(saved, cells, classes):
    data = labelled_data(saved("x,y\n" + "".join(f"0.5,{cell}\n" for cell in cells.split())))
    assert repr(data.classes) == repr(classes) == repr(LabelledData.from_dict(data.to_dict()).classes)


@pytest.mark.parametrize(
    ("body", "header"),
    [
        ("x,t,p\nb,f,e\nx,f,p\nb,t,e\nx,t,e\n", "cap,bruises,edible"),
        ("win 5 now,spam\nsee you at 5,ham\nno 7 or 8,spam\nI paid 3,ham\nok 1,ham\n", "message,kind"),
        ("5more,low,bad\n2,high,good\n3,low,bad\n4,high,good\n5more,low,good\n", "doors,safety,verdict"),
        ("7,8,9,1\n5,5,4,0\n6,7,3,1\n", "0,1,2,3"),
        ("7,8,1\n5,5,0\n6,7,1\n", "0,1,target"),
        ("?,8,1\n5,5,0\n6,7,1\n", "t,n,y"),
    ],
)
def test_a_header_is_told_from_a_row_of_text(saved, body, header):
    bare, headed = labelled_data(saved(body)), labelled_data(saved(f"{header}\n{body}"))
    assert len(bare) == len(headed) == body.count("\n")
    assert values(bare) == values(headed)
    assert [*headed.feature_names, headed.label_name] == header.split(",")


def numbered(cells):
    return "a,price\n" + "".join(f"{row % 3},{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (numbered(np.arange(60) % 15 / 4), {}, "'price'.*regression target.*--label"),
        (numbered(np.arange(300) % 30 * 7), {}, "'price'.*regression target"),
        (numbered(range(8)), {}, "'price'.*an id"),
        (numbered(f"u{row}" for row in range(8)), {}, "'price'.*an id"),
        (numbered("aaa"), {}, "only 'a'"),
        (numbered(["a", "NA", "b"]), {}, "row 3, column 'price': 'NA' is a missing label"),
        (numbered("-0101"), {}, "row 2, column 'price': '-' is a missing label"),
        ("a,label\n" + "".join(f"{row}.5 mm,{row % 2}\n" for row in range(12)), {}, "'0.5 mm' is not a plain number"),
        (numbered("0101O1"), {}, "row 6, column 'price': 'O'"),
        (numbered("abab"), {"label": "prise"}, "Did you mean 'price'"),
        (numbered("abab"), {"label": 2}, "has 2 columns"),
        (numbered("abab"), {"label": [0, 1]}, "name or position"),
        (numbered("abab"), {"ignore": "price"}, "is ignored too"),
        (numbered("abab"), {"ignore": "a"}, "no column of features"),
        (numbered("abab") * 2, {"header": True}, "row 6 repeats the header"),
        ("a,y\n1,p\n2,q\n3 kg,p\n", {}, "row 4, column 'a': '3 kg'.*ignore="),
        ("a,y\n1,p\ninf,q\n", {}, "'inf' is not a plain number"),
        ("a,y\n1,p\n1e999,q\n", {}, "not finite"),
        ("a,y\n5%,p\n7%,q\n", {}, "'5%' is not a plain number"),
        ('a,y\n"1,200",p\n900,q\n', {}, "'1,200' has a comma that could mark thousands"),
        ("a;b;y\n1.200;0,5;p\n900;1,5;q\n", {}, "'1.200' has a point that could mark thousands"),
        ("a,a,y\n1,2,p\n3,4,q\n", {}, "2 columns are called 'a'"),
        ("400,410,kind\n1,2,p\n3,4,q\n5,6,p\n7,8,q\n", {}, "could be a header or data"),
        ("1,2,3\n5,7,0\n6,8,1\n", {}, "a header of numbers or data"),
        ("more,lo,p\n2,lo,q\n3,hi,p\n", {}, "could be a header or data"),
        ("red,p\nblue,q\n", {}, "could be a header or data"),
        ("".join(f"{row},5,{row % 2}\n" for row in range(12)), {}, "an index or a feature"),
        ("text,label\nhi,p\n# hello,q\nho,q\n", {}, "row 3 .* a comment or data"),
        ("a,y\n", {"header": True}, "empty"),
        ("1 1:2\n0 1:2 1:3\n1 2:2\n", {}, "row 2 .* LIBSVM"),
        ("1 1:2\n0 1:x\n1 2:2\n", {}, "row 2 .* LIBSVM"),
        ("1,2 1:2\n0 1:3\n", {}, "row 1 .* one label"),
        ("1 1:2\n0 99999999999999999999:3\n", {}, "limit of 100,000 columns"),
        ("1 1:2\n0 2:3\n", {"label": 0}, "`label` does not apply"),
        ("@relation r\n@attribute a real\n@attribute y {p,q}\n@data\n1,p\n\n2,z\n", {}, "ARFF.*z.*line 7"),
        ("@relation r\n@attribute a real\n@attribute y {p,q}\n@data\n1,p,5%\n", {}, "ARFF.*line 5"),
        ("@relation r\n@attribute a real\n", {}, "not a readable ARFF file"),
    ],
)
def test_a_fault_in_a_file_is_named(saved, text, options, message):
    with pytest.raises(og.InputError, match=message):
        labelled_data(saved(text), **options)


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ("yes No YES no yes No", "yes No yes No yes No"),
        ("Y n y N Y N", "Y N Y N Y N"),
        ("OK ok bad OK", "OK OK bad OK"),
        ("caf\xe9 cafe\u0301 caf\xe9 tea", "caf\xe9 caf\xe9 caf\xe9 tea"),
        ("'b 'B c 'b", "b B c b"),
    ],
)
def test_a_class_or_a_category_takes_its_commonest_spelling(saved, cells, meant):
    data = labelled_data(saved("a,y\n" + "".join(f"{cell},{cell}\n" for cell in cells.split())), "y")
    assert labels(data) == [row["a"] for row in data.rows] == meant.split()


@pytest.mark.parametrize("cells", ["b B c c", "AA Aa aa AA", "AaBb aabb AaBb aabb"])
def test_codes_that_differ_only_in_case_are_refused(saved, cells):
    with pytest.raises(og.InputError, match="another letter case, or a code of its own"):
        labelled_data(saved(numbered(cells.split())))


def test_case_is_kept_in_an_alphabet_in_free_text_and_in_objects(saved):
    assert labels(labelled_data(saved(numbered(string.ascii_letters * 2)))) == list(string.ascii_letters * 2)
    notes = ["Stop", "STOP", *(f"note {n}" for n in range(20))]
    text = "note,y\n" + "".join(f"{note},{n % 2}\n" for n, note in enumerate(notes))
    assert [row["note"] for row in labelled_data(saved(text)).rows] == notes
    assert labelled_data((X, ["Yes", "yes", "no", "no"])).classes == ("no", "Yes", "yes")


@pytest.mark.parametrize("title", ["Birds\n", "Birds, May 2026\n\n", "Table 1: birds\nExported today\n"])
@pytest.mark.parametrize(("first", "second"), [("+1", "-1"), ("gull", "tern")])
def test_libsvm_may_have_a_title_above_a_row_of_zeros(saved, title, first, second):
    rows = f"{first}\n" + f"{second} 1:2 2:3\n{first} 2:1\n" * 2
    data = labelled_data(saved(title + rows))
    assert data == labelled_data(saved(rows)) and data.matrix().tolist() == [[0, 0], *[[2, 3], [0, 1]] * 2]


@pytest.mark.parametrize("separator", ["\t", ",", "; ", "|"])
def test_libsvm_rows_may_have_other_separators(tmp_path, separator):
    (tmp_path / "birds").write_text("+1 1:2 2:3\n-1 2:1 \n+1 1:5 2:1\n".replace(" ", separator))
    data = labelled_data(tmp_path / "birds")
    assert data.matrix().tolist() == [[2, 3], [0, 1], [5, 1]] and data.classes == (-1, 1)


@pytest.mark.parametrize("separator", ["\t", ";", " | ", "  "])
def test_arff_rows_may_have_other_separators(saved, separator):
    head = "@relation birds\n@attribute mass numeric\n@attribute note string\n@attribute kind {gull,tern}\n@data\n"
    rows = [["0.9", "'far, far; out'", "gull"], ["?", '"it\'s near"', "tern"]]
    data = labelled_data(saved(head + "\n".join(map(separator.join, rows))))
    assert data.rows == [{"mass": 0.9, "note": "far, far; out"}, {"note": "it's near"}]


def test_times_of_day_are_not_libsvms_pairs(saved):
    assert labelled_data(saved("gull,9:30,10:15\ntern,8:05,11:40\ngull,7:00,7:30\n"), 0).text_columns == ("x0", "x1")


def test_many_numbered_classes_are_classes_and_a_total_is_not(saved):
    assert labelled_data(saved(numbered(np.arange(300) % 30))).classes == tuple(range(30))
    assert labels(labelled_data(saved("who,a,y\nAl,1,1\nBo,2,0\nCy,3,1\nTotal,6,2\n"))) == [1, 0, 1]
    for closing in ("Total,7,1\n", "Total,7,\nMean,2.33,\n"):
        assert labels(labelled_data(saved("who,a,y\nAl,1,1\nBo,2,0\nCy,4,0\n" + closing))) == [1, 0, 0]
    with pytest.raises(og.InputError, match=r"'Total'.* a summary or data"):
        labelled_data(saved("who,a,y\nAl,1,1\nBo,2,0\nCy,3,1\nTotal,9,5\n"))
    assert len(labelled_data(saved("size,y\nbig,1\nbig,0\nsmall,1\naverage,0\n"))) == 4


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_agrees_with_scikit_learn(tmp_path, zero_based):
    path = str(tmp_path / "scaled")
    dump_svmlight_file(X, Y, path, zero_based=zero_based, comment="a comment", query_id=[1, 1, 2, 2])
    data = labelled_data(path)
    assert data.matrix().tolist() == load_svmlight_file(path)[0].toarray().tolist() == X
    assert (labels(data), data.feature_names) == (Y, tuple("012" if zero_based else "123"))
    data.save_rows(tmp_path / "rows", range(4))
    assert labelled_data(tmp_path / "rows") == data


def test_a_libsvm_row_is_the_dict_that_river_reads(tmp_path):
    (path := tmp_path / "sparse").write_text("+1 1:0.5 3:-2\n-1 2:0 3:1\n-1 1:4\n")
    data = labelled_data(path)
    assert data.rows == [row for row, _ in stream.iter_libsvm(str(path))]
    assert data.matrix().tolist() == [[0.5, 0, -2], [0, 0, 1], [4, 0, 0]]
    assert not data.missing_columns
    stored = type(data).from_dict(json.loads(json.dumps(data.to_dict())))
    assert (stored, stored.rows, stored.matrix().tolist()) == (data, data.rows, data.matrix().tolist())
    data.save_rows(tmp_path / "turned", [2, 1, 0])
    assert list(stream.iter_libsvm(str(tmp_path / "turned"))) == list(stream.iter_libsvm(str(path)))[::-1]


def test_arff_agrees_with_scipy(saved, monkeypatch):
    monkeypatch.setattr(csv, "field_size_limit", int)  # SciPy's reader would raise it for every later test
    path = saved("% birds\n@RELATION b\n@ATTRIBUTE mass\tREAL\n@ATTRIBUTE y {2,10}\n@DATA\n.5,10\n%\n?,2\n\n-3,10\n")
    data, (records, _) = labelled_data(path), scipy.io.arff.loadarff(path)
    np.testing.assert_array_equal(data.matrix()[:, 0], records["mass"])
    assert (labels(data), data.classes) == ([int(label) for label in records["y"]], (2, 10))


def test_arff_with_strings_dates_and_sparse_rows(saved):
    text = (
        "@relation my data\n@attribute\t'a note' string\n@attribute day date 'yyyy-MM-dd'\n@attribute n integer\n"
        "@attribute zone {1,2}\n@attribute y{'très bon',bad}\n@data\n'a, b',2026-01-02,1.5,2,bad\n{0 c,1 ?}\n"
    )
    data = labelled_data(saved(text))
    first = {"a note": "a, b", "day": "2026-01-02", "n": 1.5, "zone": "2"}
    assert (data.rows, labels(data)) == ([first, {"a note": "c", "n": 0, "zone": "1"}], ["bad", "très bon"])


def test_arrays_lists_frames_and_sparse_matrices(tmp_path):
    frame = pd.DataFrame(X, columns=["x0", "x1", "x2"])
    np.save(tmp_path / "table.npy", table := np.column_stack([X, Y]))
    features = [X, np.array(X), scipy.sparse.csr_matrix(X), scipy.sparse.coo_array(X), frame, frame.to_dict("records")]
    targets = [Y, np.array(Y), np.array(Y)[:, None], pd.Series(Y), pd.DataFrame({"y": Y})]
    pairs = list(zip(frame.to_dict("records"), Y, strict=True))
    others = [table, table.tolist(), tmp_path / "table.npy", frame.assign(y=Y), pairs, iter(pairs), tuple(pairs)]
    for source in [*itertools.product(features, targets), *others]:
        data = labelled_data(source)
        assert (data.matrix().tolist(), labels(data), data.feature_names) == (X, Y, ("x0", "x1", "x2"))
        assert data.digest == labelled_data((X, Y)).digest


def test_a_frames_own_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], "Int64"),
            "flag": [True, False],
            "read as text": ["1.5", "?"],
            "code": pd.Categorical(["01", "NA"]),
            "y": ["1", "2"],
        }
    )
    data = labelled_data(frame)
    assert data.rows == [{"count": 1, "flag": 1, "read as text": 1.5, "code": "01"}, {"flag": 0, "code": "NA"}]
    assert data.classes == ("1", "2")
    masked = labelled_data((np.ma.masked_equal([[1, 9], [2, 3]], 9), np.array([True, False])))
    assert (masked.rows, repr(masked.classes)) == ([{"x0": 1}, {"x0": 2, "x1": 3}], "(False, True)")


def test_a_river_dataset():
    data = labelled_data(datasets.Phishing())
    assert list(zip(data.rows, labels(data), strict=True)) == list(datasets.Phishing())
    assert (data.name, data.classes) == ("Phishing", (False, True))
    assert len(labelled_data(datasets.synth.SEA(seed=0).take(50))) == 50


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (datasets.TrumpApproval(), "for regression"),
        (datasets.synth.SEA(), "no end"),
        ((X, Y[1:]), "one label for each of X's 4 rows"),
        ((X, np.eye(4)), "one label for each"),
        ((X, [1, "a", 1, "a"]), "is text, and the first label is a number"),
        ((X, [1, None, 0, 1]), "row 1.*missing label"),
        (([[1, 2], [3]], [0, 1]), "rows of one length"),
        (([[1.0], [np.inf]], [0, 1]), "row 1, column 'x0'.*not finite"),
        ((pd.DataFrame(X), pd.Series(Y)[::-1]), "different orders"),
        ([({"a": [1, 2]}, 0), ({"a": 1}, 1)], "column 'a'.*not one number"),
        ([({"a": 1}, 0), 5], "item 1 is not a pair"),
        ({"a": [1, 2]}, "got dict"),
        (None, "got NoneType"),
        ([], "empty"),
        ((scipy.sparse.csr_matrix((10**5, 10**5)), Y), "limit of 16,777,216 cells"),
        ((np.broadcast_to(0, (10**9, 1)), Y), "limit of 1,000,000 rows"),
        ((np.zeros((5005, 1)), np.arange(5005) % 1001), "limit of 1,000 classes"),
    ],
)
def test_a_fault_in_an_object_is_named(source, message):
    with pytest.raises(og.InputError, match=message):
        labelled_data(source)


def test_a_long_file_is_refused(saved):
    with pytest.raises(og.InputError, match="limit of 1,000,000 rows"):
        labelled_data(saved("1,0\n2,1\n" * 600_000))


@pytest.mark.parametrize(
    "text",
    [
        "30,64,1\n31,62,2\n",
        BIRDS.to_csv(index=False),
        "a,b,label\n0,1,1\n1,1,0\n1,0,0\n0,0,1\n",
        "+1 1:0.5\n-1 2:1\n",
        "@relation r\n@attribute a real\n@attribute y {p,q}\n@data\n1,p\n2,q\n",
    ],
)
def test_labelled_data_given_as_hypotheses_points_to_data(saved, text):
    for source in (saved(text), labelled_data(saved(text))):
        with pytest.raises(og.InputError, match=r"--data.*og\.labelled_data"):
            og.hypothesis_class(source)


def test_a_class_may_have_a_point_called_target(saved):
    path = saved("a,target\n0,1\n1,1\n1,0\n0,0\n")
    assert og.hypothesis_class(path, header=True).point_names == ("a", "target")
