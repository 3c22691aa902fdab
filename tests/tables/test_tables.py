"""Users' files give the clean file's result, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import online_games as og

CLEAN = "name,wings,fur,épine\nbat,1,1,0\nowl,1,0,0\nhérisson,0,1,1\n"
TABLE = [[1, 1, 0], [1, 0, 0], [0, 1, 1]]
LOSSES = [[0.5, 0.25, 1], [0, 0.75, 0.125], [1, 0, 0.5]]


def spelled(one, zero):
    return CLEAN.replace("1", "@").replace("0", zero).replace("@", one)


def losses_in(path, **options):
    return og.play(og.ExpertsGame(3, 3), "mwu", og.replay(path, **options)).losses.tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", "\n,,,\n", ",\n")),
        *(title + CLEAN for title in ("\ufeff", "Animals\n", "Animals,,,\n\n", "Animals, by trait\nMay 2026\n")),
        *(spelled(*pair) for pair in [("TRUE", "FALSE"), ("Yes", "no"), ("1.0", "0.0"), ("+1", "-1"), ('"1"', '"0"')]),
        spelled("1.0", "0.0").replace(",", ";").replace(".", ","),
        ",name,wings,fur,épine\n0,bat,1,1,0\n1,owl,1,0,0\n2,hérisson,0,1,1\n",
        CLEAN.removeprefix("name,"),
    ],
)
def test_a_class_as_spreadsheets_save_it(saved, text):
    hypotheses = og.hypothesis_class(saved(text))
    assert hypotheses.table.tolist() == TABLE
    assert hypotheses.point_names == ("wings", "fur", "épine")
    assert hypotheses.hypothesis_names == ("bat", "owl", "hérisson")


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("columns", [None, list("abc")])
def test_tables_as_pandas_saves_them(saved, index, header, columns):
    def text(values):
        return pd.DataFrame(values, columns=columns).to_csv(index=index, header=header)

    assert og.hypothesis_class(saved(text(TABLE))).table.tolist() == TABLE
    assert losses_in(saved(text(LOSSES))) == LOSSES


def test_arrays_frames_and_npy_files(tmp_path, saved):
    np.save(tmp_path / "class.npy", TABLE)
    np.save(tmp_path / "losses.npy", LOSSES)
    for source in (TABLE, tmp_path / "class.npy", pd.read_csv(saved(CLEAN)), pd.read_csv(saved(CLEAN), index_col=0)):
        assert og.hypothesis_class(source).table.tolist() == TABLE
    assert og.hypothesis_class(pd.read_csv(saved(CLEAN))).hypothesis_names[0] == "bat"
    assert losses_in(tmp_path / "losses.npy") == LOSSES


def test_a_header_of_numbers_is_not_a_hypothesis(saved):
    assert og.hypothesis_class(saved("10,20,30\n1,1,0\n1,0,0\n0,1,1\n")).table.tolist() == TABLE
    with pytest.raises(og.InputError, match="header of numbers or data"):
        og.hypothesis_class(saved("0,1\n1,1\n0,0\n"))


def test_a_non_binary_column_is_named_and_can_be_ignored(saved):
    path = saved("name,wings,legs,fur\nbat,1,2,1\nowl,1,2,0\n")
    with pytest.raises(og.InputError, match=r"column 'legs'.*ignore"):
        og.hypothesis_class(path)
    assert og.hypothesis_class(path, ignore=["Legs"]).point_names == ("wings", "fur")
    with pytest.raises(og.InputError, match="Did you mean 'legs'"):
        og.hypothesis_class(path, ignore=["leg"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "empty"),
        ("a,b\n1,0\n1\n0,0\n", "ragged: row 3"),
        ("a,b\n1,0\n1,\n0,0\n", "row 3, column 'b'"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_class_files_name_the_cause(saved, content, message):
    with pytest.raises(og.InputError, match=message):
        og.hypothesis_class(saved(content))


def test_losses_with_a_title_dates_decimal_commas_and_an_ignored_column(saved):
    text = "Polls\n\nday;a;b;c;n\n2026-01-01;0,5;0,25;1;7\n2026-01-02;0;0,75;0,125;8\n2026-01-03;1;0;0,5;3\n"
    assert losses_in(saved(text), ignore=["n"]) == LOSSES
    assert og.play(og.ExpertsGame(3, 3), "mwu", f"replay:{saved(text)},ignore=n").losses.tolist() == LOSSES


@pytest.mark.parametrize(
    ("cell", "problem"), [("1.5", "outside"), ("-0.1", "outside"), ("", "missing"), ("NaN", "missing")]
)
def test_a_bad_loss_is_located(saved, cell, problem):
    with pytest.raises(og.InputError, match=f"row 3, column 'b'.*{problem}"):
        og.replay(saved(f"a,b\n0.5,0.5\n0.5,{cell}\n0,1\n"))


def test_examples_by_name_or_number(saved):
    game = og.ClassificationGame(og.hypothesis_class(saved(CLEAN)), horizon=2)
    for text in ("point,label\nfur,yes\nWings,no\n", "point,label\n1,1\n0,0\n"):
        transcript = og.play(game, "soa", f"replay:{saved(text)}")
        assert (transcript.instances.tolist(), transcript.labels.tolist()) == ([1, 0], [1, 0])
    with pytest.raises(og.InputError, match=r"row 3, column 'label'.*realizability"):
        og.play(game, "soa", f"replay:{saved('point,label' + chr(10) + 'fur,0' + chr(10) + 'wings,0')}")
    with pytest.raises(og.InputError, match=r"row 2, column 'point'.*Did you mean 'fur'"):
        og.replay(saved("point,label\nfurr,1\nfur,1\n"), game.hypotheses)


def test_a_replay_must_fill_the_game():
    with pytest.raises(og.InputError, match="has 3 rounds"):
        og.play(og.ExpertsGame(3, 4), "mwu", og.replay(LOSSES))
    with pytest.warns(UserWarning, match="first 2 of 3"):
        og.play(og.ExpertsGame(3, 2), "mwu", og.replay(LOSSES))


fuzz = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
pieces = st.sampled_from([*'01012,,,;\t\n\n\n" .-\r\0é', "yes", "a", "nan", "id", "0.5", "1e999"])


@fuzz
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.binary(max_size=30) | st.lists(pieces, max_size=30).map("".join))
def test_any_file_is_read_or_raises_input_error(saved, content):
    path = saved(content)
    npy = path.with_suffix(".npy")
    npy.write_bytes(path.read_bytes())
    readers = (og.hypothesis_class, og.replay, og.Transcript.load)
    readers += (lambda file: og.replay(file, "all:3"), lambda file: og.replay(file, "real-thresholds"))
    for file in (path, npy):
        for read in readers:
            try:
                read(file)
            except og.InputError as error:
                assert file.name in str(error)


@fuzz
@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 999), st.sampled_from(",;\t"), *[st.booleans()] * 3)
def test_a_saved_frame_is_never_misread(saved, rows, points, seed, separator, index, header, named):
    table = np.random.default_rng(seed).integers(2, size=(rows, points))
    frame = pd.DataFrame(table, columns=[f"p{i}" for i in range(points)] if named else None)
    text = frame.to_csv(sep=separator, index=index, header=header)
    try:
        read = og.hypothesis_class(saved(text)).table
    except og.InputError as error:
        assert "could be" in str(error)
    else:
        # A lone 0 as the index or the header makes the very file that a bare table would.
        is_bare_table = (rows == 1 and index and not header) or (points == 1 and header and not named and not index)
        assert is_bare_table or read.tolist() == og.hypothesis_class(table).table.tolist()


@pytest.mark.parametrize("cells", [("#DIV/0!", "#DIV/0!", "0.5"), ("10%", "20%", "30%"), ("WAHR", "FALSCH", "WAHR")])
def test_an_unreadable_first_column_is_not_taken_for_names(saved, cells):
    path = saved("a;b;c\n" + "".join(f"{cell};0;1\n" for cell in cells))
    for read in (og.replay, og.hypothesis_class):
        with pytest.raises(og.InputError, match="row 2, column 'a'"):
            read(path)


@pytest.mark.parametrize("index", [None, ["mon", "tue", "wed"]])
def test_experts_named_by_numbers_are_not_a_round(saved, index):
    assert losses_in(saved(pd.DataFrame(LOSSES, index, [0.1, 0.5, 0.9]).to_csv())) == LOSSES


def test_small_tables_keep_their_header_and_index_apart(saved):
    assert og.hypothesis_class(saved("1,0\nTrue,True\nFalse,False\n")).table.tolist() == [[1, 1], [0, 0]]
    assert len(og.play(og.ExpertsGame(2, 2), "mwu", og.replay(saved("round,a,b\n0,.1,.2\n1,.4,.5\n")))) == 2


def test_a_transcript_is_not_replayed_on_reordered_points():
    frame = pd.DataFrame(TABLE, columns=list("abc"))
    transcript = og.play(og.ClassificationGame(frame), "soa", "tree")
    with pytest.raises(og.InputError, match="another order"):
        og.play(og.ClassificationGame(frame[list("cba")]), "soa", transcript)
