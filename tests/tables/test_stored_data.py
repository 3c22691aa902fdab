"""Labelled data that is stored in a transcript, or saved as rows, reads back the same."""

import copy
import csv
import json
import pickle

import numpy as np
import pandas as pd
import pytest

import online_games as og
from birds import BIRDS, KINDS, X, Y, labels
from online_games.tables.labelled import LabelledData, labelled_data


def test_stored_data_is_the_same_data(saved, tmp_path):
    for number, source in enumerate([BIRDS, saved(BIRDS.to_csv(sep=";", decimal=",")), (X, Y)]):
        data = labelled_data(source)
        data.save_rows(original := tmp_path / f"{number}.csv", [2, 0, 1])
        stored = LabelledData.from_dict(json.loads(json.dumps(data.to_dict(), allow_nan=False)))
        assert (stored, stored.rows, stored.classes, stored.to_dict()) == (
            data,
            data.rows,
            data.classes,
            data.to_dict(),
        )
        assert not stored.labels.flags.writeable
        for other in (pickle.loads(pickle.dumps(data)), copy.deepcopy(data)):
            assert (other, other.rows, str(other), other.to_dict()) == (data, data.rows, str(data), data.to_dict())
            other.save_rows(tmp_path / "other.csv", [2, 0, 1], overwrite=True)
            assert (tmp_path / "other.csv").read_bytes() == original.read_bytes()
            assert not other.labels.flags.writeable
    assert labelled_data(data) is data
    with pytest.raises(AttributeError):
        data.classes = ()
    for field, damage in [("values", [1.0]), ("values", [[1]] * 4), ("role", "label"), ("name", "x1"), ("dtype", "U9")]:
        fields = data.to_dict()
        fields["columns"][0][field] = damage
        with pytest.raises(og.InputError, match="damaged"):
            LabelledData.from_dict(fields)


@pytest.mark.parametrize(
    "damage",
    [{"container": "eye"}, {"row_features": [[0]]}, {"row_features": [[0], [5]]}, {"row_features": [[0], ["a"]]}],
)
def test_stored_rows_that_do_not_fit_are_damaged(damage):
    with pytest.raises(og.InputError, match="damaged"):
        LabelledData.from_dict(labelled_data([({"a": None}, 0), ({"a": 1}, 1)]).to_dict() | damage)


def test_saved_whole_numbers_keep_every_digit(tmp_path):
    labelled_data([({"a": 2**60 + 1}, 0), ({"a": 1.5}, 1)]).save_rows(tmp_path / "rows.csv", [1, 0])
    assert (tmp_path / "rows.csv").read_text() == f"a,label\n1.5,1\n{2**60 + 1},0\n"


def test_an_ignored_column_is_not_stored():
    frame = pd.DataFrame({"patient": ["secret-1", "secret-2"], "size": [1.0, 2.0], "kind": ["a", "b"]})
    assert "secret" not in json.dumps(labelled_data(frame, ignore=["patient"]).to_dict())


def test_the_digest_follows_the_content():
    changed = [(X, Y), (X[::-1], Y), (X, [1, 1, -1, 1]), (X, list(map(str, Y))), (pd.DataFrame(X), Y)]
    assert len({labelled_data(source).digest for source in changed}) == len(changed)


def test_saved_rows_are_the_users_cells(saved, tmp_path):
    data = labelled_data(saved("Title\nid;y;size;note\n7;+1;0,50;=A1\n8;-1;NA;plain, too\n9;+1;1e3;\n"), "y")
    data.save_rows(path := tmp_path / "out" / "rows.csv", np.array([2, 0, 1]))
    lines = ["id,y,size,note", "9,+1,1e3,", '7,+1,"0,50",\'=A1', '8,-1,NA,"plain, too"']
    assert path.read_text().splitlines() == lines
    assert labelled_data(path, "y").rows == [data.rows[row] for row in (2, 0, 1)]
    with pytest.raises(og.InputError, match="exists already"):
        data.save_rows(path, [0, 1, 2])
    assert path.read_text().splitlines() == lines
    for order in ([3], [-1], [0.5], []):
        with pytest.raises(og.InputError, match="row numbers from 0 to 2"):
            data.save_rows(tmp_path / "never.csv", order)
    labelled_data(saved("5,1.0\n6,2\n")).save_rows(path, [1, 0], overwrite=True)
    assert path.read_text() == "6,2\n5,1.0\n"


FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "'=1"]
MARKS = ["'", '"', "ditto", ".", "*", "NA", ""]


@pytest.mark.parametrize("text", [*FORMULAS, *MARKS, "007", "true", "5%", "5 kg", "# a", 'a,"b\nc'])
def test_any_text_is_saved_as_text_and_read_back(tmp_path, text):
    name, label = text or "name", text or "label"
    data = labelled_data([({name: text, "n": -1.5}, label), ({name: text, "n": 2}, "2"), ({"n": 3}, "2")])
    data.save_rows(path := tmp_path / "rows.csv", range(3))
    with path.open(newline="") as file:
        assert [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@\t"))] == ["-1.5"]
    again = labelled_data(path, header=True)
    assert (again.rows, labels(again)) == (data.rows, [label, "2", "2"])


@pytest.mark.parametrize("mark", ";\t| ")
def test_saved_text_that_holds_a_separator_is_not_split(saved, tmp_path, mark):
    data = labelled_data(saved("".join(f'"1{mark}2{mark}x",{kind}\n' for kind in KINDS)), header=False)
    data.save_rows(path := tmp_path / "rows.csv", range(6))
    assert labelled_data(path, header=False).rows == [{"x0": f"1{mark}2{mark}x"}] * 6


@pytest.mark.parametrize("texts", [("Yes", "yes"), ("b", "B"), ("'tis", "Tis"), ("NA", "na")])
def test_saved_texts_that_look_alike_stay_apart(tmp_path, texts):
    data = labelled_data([({"a": text}, text) for text in texts * 2])
    data.save_rows(path := tmp_path / "rows.csv", range(4))
    again = labelled_data(path, header=True)
    assert (again.rows, labels(again)) == (data.rows, [*texts, *texts])
