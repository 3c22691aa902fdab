"""What could be data or not is refused, and the advice that comes with the refusal works."""

import ast
import io
import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

import online_games as og

ROUNDS = [[0.2, 0.4], [0.4, 0.8], [0.3, 0.3]]
WEEK = "day,a,b\nMon,0.2,0.4\nTue,0.4,0.8\nWed,0.3,0.3\n"


@pytest.fixture(params=["file", "frame"])
def table(request, saved):
    """A DataFrame reads as its CSV file does."""
    return saved if request.param == "file" else lambda text: pd.read_csv(io.StringIO(text))


def losses(source, **options):
    return og.replay(source, **options).outcomes.tolist()


def bits(source, **options):
    return og.hypothesis_class(source, **options).table.tolist()


def examples(source, **options):
    replay = og.replay(source, "thresholds:5", **options)
    return np.column_stack([replay.instances, replay.outcomes]).tolist()


def with_first_column(name, cells):
    return f"{name},a,b\n" + "".join(f"{cell},{a},{b}\n" for cell, (a, b) in zip(cells, ROUNDS, strict=True))


def message_of(read, *arguments, **options):
    with pytest.raises(og.InputError) as raised:
        read(*arguments, **options)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    "cells",
    [
        ("4.5", "inf", "-inf"),
        ("1/2", "1/3", "1/4"),
        ("½", "¼", "¾"),
        ("0.5 s", "0.2 s", "0.1 s"),
        ("$0.5", "$0.2", "$0.1"),
        ("<0.1", "<0.2", ">0.9"),
        ("tensor(0.5)", "tensor(1.)", "tensor(0.)"),
        ("[0.5]", "[0.1]", "[1]"),
        ("error", "timeout", "failed"),
        ("low", "low", "high"),
        ("1", "2", "3"),
    ],
)
def test_a_first_column_that_could_be_data_is_named(table, cells):
    source = table(with_first_column("sgd", cells))
    assert re.search("'sgd'.*index=True", message_of(losses, source))
    assert losses(source, index=True) == ROUNDS
    assert "'sgd'" in message_of(losses, source, index=False)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("animal", ("bat", "owl", "cow")),
        ("model", ("h1", "h2", "x")),
        ("when", ("2026-01-01", "2026-01-02", "2026-01-03")),
        ("when", ("1 Jan 2026", "2 Jan 2026", "3 Jan 2026")),
        ("round", (1, 2, 3)),
        ("year", (2024, 2025, 2026)),
        ("name", (101, 205, 330)),
    ],
)
def test_plain_labels_need_no_warning(table, name, cells):
    assert losses(table(with_first_column(name, cells))) == ROUNDS


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n0.2,0.4\n,\n0.4,0.8\n0.3,0.3\n",
        "a,b\n0.2,0.4\n0.4,0.8\n0.3,0.3\n,\n",
        with_first_column("round", (1, 2, 4)),
        WEEK + "Average,0.3,0.5\n",
        WEEK + "Median,0.3,0.4\n",
        WEEK + "Grand total:,0.9,1.5\n",
        WEEK + "mean,0.3,0.5\nmax,0.4,0.8\n",
        WEEK.replace("Wed", "Max"),
        with_first_column("round", (1, 2, 3)) + "Total,0.9,1.5\n",
    ],
)
def test_only_what_cannot_be_a_round_is_left_out(table, text):
    assert losses(table(text)) == ROUNDS


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (with_first_column("index", (0.5, 0.1, 0.7)), "'index'.*names or data"),
        (WEEK + "Average,0.9,0.1\n", "'Average'.*a summary or data"),
        (WEEK + "Subtotal,0.9,1\nThu,0,0\n", "'Subtotal'.*a summary or data"),
        (WEEK + "Max,0.4,0.8\n", "'Max'.*a summary or data"),
        (WEEK + "Schnitt,0.3,0.5\n", "average of the rows above"),
        ("a,b\n0.2,0.4\n0.4,0.8\n0.3,0.3\n0.3,0.5\n", "average of the rows above"),
    ],
)
def test_what_could_be_a_round_or_not_is_refused(table, text, named):
    assert re.search(named, message_of(losses, table(text)))


def test_a_numbered_round_may_be_the_average_of_the_others(table):
    assert losses(table(with_first_column("round", (1, 2, 3)) + "4,0.3,0.5\n")) == [*ROUNDS, [0.3, 0.5]]


def test_a_summary_is_found_behind_an_ignored_column_or_an_index(table):
    text = WEEK + "Average,0.3,0.5\n"
    assert losses(table(text), ignore=["day"]) == losses(pd.read_csv(io.StringIO(text), index_col=0)) == ROUNDS


def test_features_that_could_be_read_in_two_ways_are_refused(saved):
    doubts = {"0,5\n1,6\n2,9\n": "names or data", "point,a\n.5,1\n2,1\n3,4\n": "names or data"}
    for text, named in (doubts | {"a;b\n1,200;5\n900;6\n3;7\n": "thousands or decimals"}).items():
        assert named in message_of(og.hypothesis_class, "thresholds:3", features=saved(text))
    assert og.hypothesis_class("thresholds:2", features=saved("0,1\n5,6\n7,8\n")).features.tolist() == [[5, 6], [7, 8]]


def test_a_class_loses_its_total_and_keeps_a_hypothesis_of_such_a_name(table):
    for total in ("Total,2,1", "Average,1,0.5"):
        assert bits(table(f"name,a,b\nbat,1,0\nowl,1,1\n{total}\n")) == [[1, 0], [1, 1]]
    assert bits(table("name,a,b\nnone,0,0\nsome,1,0\nall,1,1\n")) == [[0, 0], [1, 0], [1, 1]]
    assert bits(table("name,a,b\nbat,1,0\nmean,0,1\n")) == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        ",red,round,sweet\nplum,X,X,X\nlime,,x,\nchili,X,,\n",
        "fruit,x,y,z\nplum,✓,✓,✓\nlime,,✓,\nchili,✓,,\n",
        "x,y,z\nX,X,X\n,X,\nX,,\n",
        "10,20,30\nX,X,X\n,X,\nX,,\n",
    ],
)
def test_ticks_and_blanks(table, text):
    assert bits(table(text)) == losses(table(text)) == [[1, 1, 1], [0, 1, 0], [1, 0, 0]]


def test_ticks_without_names(saved):
    assert bits(saved("lime,,X,,\nplum,X,X,X,X\n")) == [[0, 1, 0, 0], [1, 1, 1, 1]]
    assert bits(saved(",X\nX,\nX,X\n")) == [[0, 1], [1, 0], [1, 1]]
    for read in (bits, losses):
        assert "a spacer or a row with no ticks" in message_of(read, saved("a,b\nX,\n,\n,X\n"))
        for text in (",\nX,\n,X\n", ",X,\n,X,X\n", "lime,,\nplum,X,\nfig,X,X\n"):
            assert "put a header" in message_of(read, saved(text))
        assert read(saved("X,,X\nX,,\n")) == [[1, 0, 1], [1, 0, 0]]
    assert "not binary" in message_of(bits, saved("a,b\n✓,X\nX,✓\n"))


@pytest.mark.parametrize(
    ("read", "content", "option", "expected"),
    [
        (bits, "0,1\n1,1\n1,0\n", "header=True", [[1, 1], [1, 0]]),
        (bits, "0,1\n1,1\n1,0\n", "header=False", [[0, 1], [1, 1], [1, 0]]),
        (bits, "0,0,1\n1,1,1\n", "index=True", [[0, 1], [1, 1]]),
        (bits, "0,0,1\n1,1,1\n", "index=False", [[0, 0, 1], [1, 1, 1]]),
        (bits, "a,1\n1,0\n1,1\n", "header=True", [[1, 0], [1, 1]]),
        (bits, "h,f,t\nbat,Y,N\nowl,Y,Y\n", "header=True", [[1, 0], [1, 1]]),
        (bits, "yes,no\n1,0\n1,1\n", "header=True", [[1, 0], [1, 1]]),
        (bits, "t,f\nTrue,True\nFalse,False\n", "header=False", [[1, 0], [1, 1], [0, 0]]),
        (bits, "round,red\n0,1\n1,1\n", "index=False", [[0, 1], [1, 1]]),
        (bits, "code,a,b\n7,1,0\n9,1,1\n", "index=True", [[1, 0], [1, 1]]),
        (bits, "é,b\n1,0\n1,1\n".encode("cp1252"), "encoding=", [[1, 0], [1, 1]]),
        (bits, 'a,"legs, all",b\n1,4,0\n1,2,1\n', "ignore=", [[1, 0], [1, 1]]),
        (bits, "name,a,legs,b\nbat,X,2,\nowl,X,2,X\n", "ignore=", [[1, 0], [1, 1]]),
        (losses, "10,20\n0.2,0.4\n0.4,0.8\n0.3,0.3\n", "header=True", ROUNDS),
        (examples, "point,label,note\n0,1,ok\n3,0,ok\n", "ignore=", [[0, 1], [3, 0]]),
        (examples, "who,point,label\nme,0,1\nme,3,0\n", "ignore=", [[0, 1], [3, 0]]),
    ],
)
def test_advice_works_when_followed(saved, read, content, option, expected):
    message = message_of(read, saved(content))
    name, value, flags = re.search(rf"pass (?={option})(\w+)=(.*?) \((--.*?)\)", message).groups()
    assert read(saved(content), **{name: ast.literal_eval(value)}) == expected
    if name == "ignore":
        assert read(saved(content), ignore=shlex.split(flags)[1]) == expected


def test_advice_keeps_the_columns_that_are_ignored_already(saved):
    assert "--ignore c,d)" in message_of(bits, saved("a,b,c,d\n1,0,5,6\n1,1,5,6\n"), ignore=["c"])


def test_a_spec_takes_the_options_and_is_advised_in_its_own_words(saved):
    path, game = saved("nº,10,20,x\n7,0.2,0.4,5\n9,0.4,0.8,5\n8,0.3,0.3,5\n".encode("utf-16")), og.ExpertsGame(2, 3)
    assert "replay:PATH,encoding=" in message_of(og.play, game, "mwu", f"replay:{path}")
    spec = f"replay:{path},encoding=utf-16,ignore=x,header=true,index=true"
    assert og.play(game, "mwu", spec).losses.tolist() == ROUNDS


def test_forecasts_and_workbooks_get_advice_of_their_own(saved):
    message = message_of(losses, saved("day,gallup,ipsos\nMon,43.8,46.1\nTue,43.1,45.9\n"))
    assert "Forecasts must become losses" in message and "ignore" not in message
    with zipfile.ZipFile(workbook := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    assert re.search("workbook.*save the sheet as CSV", message_of(bits, saved(workbook.getvalue())))


@pytest.mark.parametrize("options", [{"header": 0}, {"index": "name"}, {"encoding": "klingon"}, {"encoding": 8}])
def test_bad_options_are_refused(saved, options):
    assert next(iter(options)) in message_of(bits, saved("a,b\n1,0\n"), **options)


def test_options_apply_to_arrays_and_leave_one_another_alone(saved):
    assert bits([["", "a", "b"], ["bat", 1, 0]], header=True, index=True) == [[1, 0]]
    assert losses(saved(WEEK), ignore=["day"], index=True) == ROUNDS
    assert bits(saved("a,A\n1,0\n1,1\n"), ignore=["a"]) == [[0], [1]]


def test_a_first_round_lost_to_a_title_or_to_pandas_is_named(saved):
    assert "'Sun'" in message_of(losses, saved(WEEK.replace("day,a,b", "Sun,,")))
    assert "look like data" in message_of(losses, pd.read_csv(io.StringIO("0.5,0.5\n0.2,0.4\n")))
    assert "could be a header" in message_of(losses, saved("inf,inf\n0.2,0.4\n"))
    assert losses(pd.DataFrame(ROUNDS, columns=["0.1", "0.5"]), header=True) == ROUNDS
    assert "looks like data" in message_of(losses, pd.DataFrame(ROUNDS, [0.5, 0.1, 0.7]))
    assert losses(saved("Losses,\n,\n0.2,0.4\n0.4,0.8\n0.3,0.3\n")) == ROUNDS
    assert "column '1'" in message_of(losses, saved("0.2,,0.4\n0.4,,0.8\n"))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("t,f,n\nTrue,False,True\nFalse,False,True\n", [[1, 0, 1], [0, 0, 1]]),
        ("x,y\nTrue,False\nFalse,False\n", [[1, 0], [0, 0]]),
        ("T,F\nF,F\n", [[1, 0], [0, 0]]),
        ("y,1,0\nn,0,0\n", [[1, 1, 0], [0, 0, 0]]),
        ("model,a,b\nx,1,0\n", [[1, 0]]),
    ],
)
def test_letters_are_names_or_bits_by_their_company(saved, text, rows):
    assert bits(saved(text)) == rows


def test_ticks_are_read_above_a_row_that_counts_them(table):
    assert bits(table("n,a,b\nh,X,\ng,X,X\nTotal,2,1\n")) == [[1, 0], [1, 1]]
