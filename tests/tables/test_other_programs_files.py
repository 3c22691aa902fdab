"""Files as other programs write them are read right, or refused by name."""

import csv
import gzip
import io
import itertools
import re
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

import online_games as og
from birds import BIRDS, KINDS, ROWS, X, Y, labels
from online_games.core import limits


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip", ".GZ"])
def test_a_compressed_table_is_the_table(tmp_path, suffix):
    BIRDS.to_csv(path := tmp_path / f"birds[1].csv{suffix}", index=False)
    data = og.labelled_data(path)
    assert (data.rows, labels(data)) == (ROWS, KINDS)
    pd.DataFrame({"a": [0, 1], "b": [1, 1]}).to_csv(path, index=False)
    assert og.hypothesis_class(str(path)).table.tolist() == og.replay(path).outcomes.tolist() == [[0, 1], [1, 1]]


def test_every_format_may_be_compressed(tmp_path):
    dump_svmlight_file(X, Y, libsvm := io.BytesIO())
    np.save(npy := io.BytesIO(), np.column_stack([X, Y]))
    arff = "@relation r\n" + "".join(f"@attribute {name} real\n" for name in "abcy") + "@data\n"
    arff += pd.DataFrame(X).assign(y=Y).to_csv(header=False, index=False)
    for name, content in {"a.gz": libsvm.getvalue(), "a.npy.gz": npy.getvalue(), "a.arff.gz": arff.encode()}.items():
        (tmp_path / name).write_bytes(gzip.compress(content))
        data = og.labelled_data(tmp_path / name)
        assert (data.matrix().tolist(), labels(data)) == (X, Y)


def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_FILE_BYTES", 2**20)
    (path := tmp_path / "long.csv.gz").write_bytes(gzip.compress(b"1,0\n" * (2**18 + 1)))
    for read in (og.labelled_data, og.hypothesis_class, og.replay):
        with pytest.raises(og.InputError, match="once decompressed, is past the file size limit"):
            read(path)


def test_a_damaged_file_or_an_archive_of_several_is_refused(tmp_path):
    text = BIRDS.to_csv(index=False).encode()
    for name, content in {"a.gz": gzip.compress(text)[:-12], "a.bz2": text, "a.xz": text, "a.zip": text}.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(og.InputError, match="not compressed as its suffix says"):
            og.labelled_data(tmp_path / name)
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("test.csv", text), archive.writestr("train.csv", text)
    with tarfile.open(tmp_path / "one.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.xz", "birds.csv")
    for name in ("two.zip", "one.tar.gz"):
        with pytest.raises(og.InputError, match="is an archive"):
            og.labelled_data(tmp_path / name)


@pytest.mark.parametrize(("separator", "mark"), list(itertools.permutations(",;\t|", 2)))
@pytest.mark.parametrize("cell", ["a{0}b", "1{0}2{0}3{0}x", "it's 'a'{0} b", "a{0}\nb"])
def test_text_may_hold_another_separator_in_every_row(saved, separator, mark, cell):
    frame = pd.DataFrame({"note": cell.format(mark), "mass": np.arange(8) / 4, "kind": ["gull", "tern"] * 4})
    for table, title in itertools.product([frame, frame[["note", "kind"]]], ["", "Birds\n"]):
        data = og.labelled_data(saved(title + table.to_csv(sep=separator, index=False)), header=True)
        assert (data.rows, labels(data)) == (table.iloc[:, :-1].to_dict("records"), table["kind"].tolist())


@pytest.mark.parametrize(("separator", "mark"), list(itertools.permutations(",;\t|", 2)))
@pytest.mark.parametrize("cell", ["red{0}beak", "2{0}4{0}k", "ring{0}7"])
def test_without_a_header_two_separators_in_every_row_are_not_guessed_between(saved, separator, mark, cell):
    frame = pd.DataFrame({"note": cell.format(mark), "kind": ["gull", "tern"] * 4})
    with pytest.raises(og.InputError, match="could part the cells"):
        og.labelled_data(saved(frame.to_csv(sep=separator, index=False, header=False)))
    data = og.labelled_data(saved(frame.to_csv(sep=separator, index=False, header=False, quoting=csv.QUOTE_ALL)))
    assert (data.rows[0], data.classes) == ({"x0": cell.format(mark)}, ("gull", "tern"))


def test_columns_may_be_aligned_by_spaces(saved):
    frame = pd.DataFrame({"mass": [0.5, 100.25, 3, 4, 5, 6], "coast": ["n", "south"] * 3, "y": [1, 10, 100] * 2})
    for decimal in ".,":
        assert og.labelled_data(saved(frame.to_string(index=False, decimal=decimal))) == og.labelled_data(frame)


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("row", range(4, 10))
def test_a_ragged_row_is_named_wherever_it_stands(saved, separator, row):
    lines = ["a,b,y", *(f"{n}.5,7,{n % 2}" for n in range(8))]
    lines[row - 1] = "3"
    with pytest.raises(og.InputError, match=f"ragged: row {row} "):
        og.labelled_data(saved("\n".join(lines).replace(",", separator)))


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("mark", ['"', '""""', "〃", "”", "Ditto", "-do-"])
@pytest.mark.parametrize("rows", [(2,), (2, 3), (2, 5), (1, 2, 4, 5)])
@pytest.mark.parametrize("column", range(3))
def test_ditto_marks_are_refused_by_name(saved, separator, mark, rows, column):
    table = [[coast, f"{n}.5", kind] for n, (coast, kind) in enumerate(zip(["north", "south"] * 3, KINDS, strict=True))]
    for row in rows:
        table[row][column] = mark
    with pytest.raises(og.InputError, match="ditto mark"):
        og.labelled_data(saved("".join(separator.join(row) + "\n" for row in [["coast", "mass", "kind"], *table])))


@pytest.mark.parametrize("mark", [".", ".a", ".Z", "._", "*", " ", "#NULL!", "\\N", "<null>", "missing", "..", "—"])
@pytest.mark.parametrize("header", [True, False])
def test_the_missing_marks_of_statistical_packages(saved, mark, header):
    frame = pd.DataFrame({"mass": [None, 2.5, None, 0.25, 7, None], "legs": [2, 4, 2, None, 4, 4], "kind": KINDS})
    for separator in ",\t":
        data = og.labelled_data(saved(frame.to_csv(sep=separator, na_rep=mark, header=header, index=False)))
        np.testing.assert_array_equal(data.matrix(), frame[["mass", "legs"]])
    with pytest.raises(og.InputError, match="is a missing label"):
        og.labelled_data(saved(frame.to_csv(na_rep=mark, index=False)), "legs")


def test_a_dot_is_no_category_and_no_class(saved):
    assert og.labelled_data(saved(BIRDS.to_csv(na_rep=".", index=False))).rows == ROWS
    with pytest.raises(og.InputError, match=r"row 4, column 'kind': '\.' is a missing label"):
        og.labelled_data(saved("mass,kind\n1,gull\n2,tern\n3,.\n"))


def test_an_unknown_mark_does_not_turn_measurements_into_text(saved):
    rows = "".join(f"{row / 4 if row % 2 else 'refused'},{row % 3}\n" for row in range(12))
    with pytest.raises(og.InputError, match="'refused' is not a plain number"):
        og.labelled_data(saved("mass,kind\n" + rows))


ARFF = "@relation birds\n@attribute mass numeric\n@attribute kind {gull,tern}\n@data\n0.9,gull\n0,tern\n?,gull\n"


@pytest.mark.parametrize(
    "text",
    [
        ARFF.replace("birds", "'generators.SEAGenerator -f 2'\n").replace("gull\n", "gull,\n").replace("n\n", "n,\n"),
        ARFF.replace("\n", " % it's 100% so\n"),
        ARFF.replace("0,tern", "{1 tern,}"),
        ARFF.replace("0,tern", "{1 tern}, {1}").replace("0.9,gull", "0.9,gull,{1.0}"),
    ],
    ids=["MOA", "comments", "sparse", "weights of 1"],
)
def test_arff_as_moa_and_weka_write_it(saved, text):
    data = og.labelled_data(saved(text))
    assert (data.rows, labels(data)) == ([{"mass": 0.9}, {"mass": 0}, {}], ["gull", "tern", "gull"])


@pytest.mark.parametrize("name", ["bird's mass", 'the "mass"', "50 % of\\it"])
def test_an_arff_name_loses_its_escapes(saved, name):
    escaped = re.sub(r"""['"%\\]""", r"\\\g<0>", name)
    assert og.labelled_data(saved(ARFF.replace("mass", f"'{escaped}'"))).feature_names == (name,)


@pytest.mark.parametrize("classes", [("1.1", "1.10"), ("01", "1"), ("Yes", "yes"), ("TRUE", "true"), ("NA", "none")])
def test_declared_classes_stay_as_declared(saved, classes):
    assert og.labelled_data(saved(ARFF.replace("gull", classes[0]).replace("tern", classes[1]))).classes == classes


KEEL = (
    "@relation birds\n@attribute Kind{gull, tern}\n@attribute Ring integer[1,9]\n@attribute Mass real [0.0, 2.5]\n"
    "@attribute Legs integer [1, 2]\n@inputs Mass, Legs\n@outputs Kind\n@data\ngull, 7, 2.5, 2\ntern, 9, <null>, 1\n"
)


def test_meka_may_put_its_one_label_first(saved):
    data = og.labelled_data(saved(ARFF.replace("birds", "'birds: -C 1'").replace("?", "0")))
    assert (data.label_name, data.feature_names) == ("mass", ("kind",))


def test_keel_names_its_label_and_its_features(saved):
    for text in (KEEL, KEEL.replace("puts", "put"), KEEL.replace("Mass, Legs", "Mass\n@inputs Legs")):
        data = og.labelled_data(saved(text))
        assert (data.rows, labels(data)) == ([{"Mass": 2.5, "Legs": 2}, {"Legs": 1}], ["gull", "tern"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF.replace("0,tern", "0,tern,{2}"), "row 6 has the weight 2"),
        (ARFF + "1,?\n", r"row 8, column 'kind': '\?' is a missing label"),
        (ARFF.replace("birds", "'birds: -C 2'"), "several labels"),
        (KEEL.replace("@outputs Kind", "@outputs Kind, Ring"), "several labels"),
        (KEEL.replace("@outputs Kind", "@outputs Class"), "'Class', which is no attribute"),
    ],
)
def test_arff_that_is_not_labelled_data_is_refused(saved, text, message):
    with pytest.raises(og.InputError, match=message):
        og.labelled_data(saved(text))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("1 | red beak\n-1 | black cap\n" * 3, "Vowpal Wabbit"),
        ("1 |size mass:0.9 |look red\n2 0.5 'second|size mass:2\n" * 3, "Vowpal Wabbit"),
        ("1 'one |size mass:0.9\n|size mass:1\n-1 |size mass:2\n" * 3, "Vowpal Wabbit"),
        ("1 | mass:0.9\n0 | mass:2\n" * 3, "Vowpal Wabbit"),
        (BIRDS.to_json(orient="records", lines=True), "JSON"),
        (BIRDS.to_json(orient="records", indent=1), "JSON"),
        (BIRDS.to_html(), "XML or HTML"),
        ("| coast | kind |\n|:---|---|\n" + "| north | gull |\n| south | tern |\n" * 2, "Markdown"),
        ("%%MatrixMarket matrix coordinate integer general\n2 2 2\n1 1 1\n2 2 2\n", "Matrix Market"),
        ("coast\tkind\nd\td\n\tclass\n" + "north\tgull\nsouth\ttern\n" * 2, "Orange"),
        ("__label__gull red beak\n__label__tern black cap\n" * 3, "fastText"),
        ("1 0:1:1 1:3:1\n0 0:2:1 1:4:1\n" * 3, "LIBFFM"),
        ("1 mass:0.9 legs:2\n-1 mass:2 legs:1\n" * 3, "LIBSVM with named features"),
    ],
    ids=lambda value: value[:12],
)
def test_another_format_is_refused_by_name(saved, text, name):
    with pytest.raises(og.InputError, match=f"format of {name},"):
        og.labelled_data(saved(text))


def test_a_table_with_spaces_around_its_bars_is_a_table(saved):
    data = og.labelled_data(saved("1 | far south | gull\n2 | far north | tern\n" * 3))
    assert (data.rows[1], data.classes) == ({"x0": 2, "x1": "far north"}, ("gull", "tern"))
