import datetime
import os
import threading

import pytest
from workbooks import workbook

from tabmath import limits
from tabmath.data import csv_files, files

CLEAN = [["Item", "Price", "Sold"], ["Tea, green", "1.50", "1200"], ["Pie", "12.25", "3"]]


@pytest.mark.parametrize(
    "text",
    [
        'Item,Price,Sold\n"Tea, green",1.50,1200\nPie,12.25,3\n',
        '\ufeffItem, Price, Sold\r\n\r\n"Tea, green", 1.50, 1200\r\n,,\r\nPie, 12.25, 3',
        "Item\tPrice\tSold\nTea, green\t1.50\t1200\nPie\t12.25\t3",
        "Item | Price | Sold\nTea, green | 1.50 | 1200\nPie | 12.25 | 3",
        "sep=;\nItem;Price;Sold\nTea, green;1,50;1.200\nPie;12,25;3",
        'Item,Price,Sold\n"Tea, green","1,50",1200\nPie,"12,25",3',
    ],
)
def test_as_people_save_it(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert csv_files.read_table(tmp_path / "t.csv") == CLEAN


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"Item;Km\nA;1,250\nB;3", "1,250 is ambiguous"),
        (b"Item,Price,Sold\nA,1,200,3", "line 2: it has more cells"),
        (b"Cost\n1,200\n2,500", "line 2: it has more cells"),
        (b'A,B\nx,1\n"Big TV,10\ny,2\nz,3', "line 3: a quote is not closed"),
        (b'A,B\nx,1\n"Big TV,10', "line 3: a quote is not closed"),
        (b'A,B\n"TV,10\nPhone,6"\nx,1', "line 2: a quote is not closed"),
        (b'A,B,C\nx,y,1\nz,",2\nw,",3', "line 3: a quote is not closed"),
        (b"Price\n1,5\n2,5\n3,25", "line 2: it has more cells"),
        (b",Price\nTea,1,200\nPie,2,300", "line 2: it has more cells"),
        (b"A\tB\n1,5\t1,250\n2,5\t3", "1,250 is ambiguous"),
        (b"\n\n", "empty"),
        (b"Item,Price\nT\0ea,12\n", "UTF-8"),
        (bytes(range(256)), "UTF-8"),
        (b"a" + b",b" * 60_000 + b"\nc,1" * 60_000, "cells; the limit is 250,000,000"),
        (b"a" + b",b" * 20_000, "columns; the limit is 16,384"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused(tmp_path, contents, cause):
    (tmp_path / "t.csv").write_bytes(contents)
    with pytest.raises(ValueError, match=cause):
        csv_files.read_table(tmp_path / "t.csv")


def test_spaces_between_thousands(tmp_path):
    (tmp_path / "t.csv").write_text("Item;Price\nTea;1 203,50")
    assert csv_files.read_table(tmp_path / "t.csv")[1] == ["Tea", "1203.50"]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("sep=;\nPrice\n1,5\n3,25", ["3.25"]),
        ('"SEP=,"\nItem,A;B\nTea;x,1\nPie;y,2', ["Pie;y", "2"]),
        ("Sales\nQ1\nItem,Price\nTea,1", ["Tea", "1"]),
        ('Item,Note\nTea,"hot\nor cold"', ["Tea", "hot\nor cold"]),
    ],
)
def test_where_cells_are_split(tmp_path, text, last):
    (tmp_path / "t.csv").write_text(text)
    assert csv_files.read_table(tmp_path / "t.csv")[-1] == last


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("cell", ["Café", "€5", "£3", "ação", "Größe", "“Ann’s”", "20°C", "½ cup"])
def test_encodings(tmp_path, encoding, cell):
    (tmp_path / "t.csv").write_text(f"a,b\n{cell},1", encoding)
    assert csv_files.read_table(tmp_path / "t.csv") == [["a", "b"], [cell, "1"]]


@pytest.mark.parametrize(
    "contents",
    [
        "question,answer\nりんごはいくつですか,2\n".encode("shift_jis"),
        "question,answer\nСколько яблок у Маши?,2\n".encode("cp1251"),
    ],
)
def test_sentences_in_other_encodings_are_refused(contents):
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        files.decode(contents)


def test_accents_are_composed(tmp_path):
    (tmp_path / "t.csv").write_bytes("cafe\u0301,1".encode())
    (tmp_path / "t.xlsx").write_bytes(workbook(S=[["cafe\u0301", 1]]))
    for name in ("t.csv", "t.xlsx"):
        assert csv_files.read_table(tmp_path / name) == [["café", "1"]]


def test_a_workbook(tmp_path):
    path, row = tmp_path / "t.XLSX", [0.1 + 0.2, 3, datetime.date(2020, 1, 2), "#REF!", None, "x"]
    path.write_bytes(workbook(Empty=[], Prices=[[], [*"abcdef"], [], row]))
    assert csv_files.read_table(path) == [[*"abcdef"], ["0.3", "3", "2020-01-02", "#REF!", "", "x"]]
    path.write_bytes(workbook(Old=[["a", 1]], New=[["b", 2]]))
    assert csv_files.read_table(path, "New") == [["b", "2"]]
    for sheet, cause in ((None, "sheets Old, New. Name one"), ("Odd", "no sheet 'Odd'")):
        with pytest.raises(ValueError, match=cause):
            csv_files.read_table(path, sheet)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_only_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_FILE_BYTES", 2_000_000)
    os.mkfifo(tmp_path / "pipe")
    written = []

    def write():
        with open(tmp_path / "pipe", "wb", 0) as pipe, pytest.raises(BrokenPipeError):
            for _ in range(1000):
                written.append(pipe.write(b"a,1\n" * 25_000))

    writer = threading.Thread(target=write)
    writer.start()
    with pytest.raises(ValueError, match="the limit is 2,000,000"):
        csv_files.read_table(tmp_path / "pipe")
    writer.join()
    assert sum(written) < 3_000_000
