import csv
import datetime
import io
import subprocess
import sys
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabmath import limits, tables
from tabmath.data import csv_files, csv_layout, table_files


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return table_files.read(tmp_path / "t.csv")

    return read


@given(
    st.lists(st.lists(st.text('aé ,"|\n\t\xa0', max_size=5), min_size=3, max_size=3), max_size=6),
    st.sampled_from([5, 40, 10_000]),
)
def test_rows_read_back_wherever_blocks_end(tmp_path_factory, body, block_bytes):
    rows = [["a", "b", "c"], *([*row[:2], f"x{row[2]}"] for row in body)]
    rows = [[cell.strip(",") for cell in row] for row in rows]  # Or they may be ditto marks.
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("sep=,\n")
        csv.writer(file).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_layout, "BLOCK_BYTES", block_bytes)
        assert csv_files.read_table(path) == [[cell.strip() for cell in row] for row in rows]
        assert table_files.read(path) == tables.to_text(rows)


@pytest.mark.parametrize("count", [3, 30_000])
def test_a_fault_far_down_is_treated_as_one_near_the_top(read, monkeypatch, count):
    monkeypatch.setattr(csv_layout, "BLOCK_BYTES", 50_000)
    top = 'Sales\n\nItem;Price\n"Big\npen";1.200\n' + "Mop;12\n" * count
    assert read(top + 'Tape\n;\n "6"" nail";2,5;;') == (
        "Sales | \n\nItem | Price\nBig pen | 1200\n"
        + "Mop | 12\n" * count
        + 'Tape | \n\n6" nail | 2.5'
    )
    for last, cause in [
        ("Tape;1;2", f"line {count + 6}: it has more cells"),
        ('"Tape;1\nPie;2', f"line {count + 6}: a quote is not closed"),
        ("Tape;2,5\nPie;2.5", "1.200 is ambiguous"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read(top + last)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Item\tPrice\nPen\t950 €\nMop\t12.250 €", "Mop | 12.250 €"),
        ("Item,Price\nPen,1\n,\nStaff,Salary\nAnn,3000", "Ann | 3000"),
        ("Item,Price\nPen,1\n\nPay\nStaff,2023,2024\nAnn,30,40", "Ann | 30 | 40"),
        (",2023,,2024\nItem,Units,Sales,Units,Sales\nPen,1,2,3,4", "Pen | 1 | 2 | 3 | 4"),
        ("Item,Sales\n,Q1,Q2\nPen,1,2", "Pen | 1 | 2"),
    ],
)
def test_layouts_that_are_passed_on(read, text, last):
    assert read(text).splitlines()[-1] == last


@pytest.mark.parametrize(
    "text",
    [
        "Item,Price\n\nPen,1,200\nMop,2,300",
        "Name,City\n\nAnn,Paris, France\nBob,Rome",
        "Name,City\nAnn,Oslo\nBob,Paris, France\nCy,Rome, Italy",
    ],
)
def test_a_stray_separator_makes_no_header(read, text):
    with pytest.raises(ValueError, match="line 3: it has more cells"):
        read(text)


def test_double_spacing_parts_no_tables(read):
    assert read("a,b\r\r\nc,1\r\r\nd,2\r\r\n") == "a | b\nc | 1\nd | 2"


def test_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Sales"], ["Item", "2024"], [None, "Units", "Price"], ["North"], ["Pen", 3, 1e-5]]
    for row in [[], *rows]:
        book.active.append([None, *row])
    for cells in ("B2:D2", "B3:B4", "C3:D3", "B5:D5", "G9:H9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert table_files.read(tmp_path / "t.xlsx", "SHEET").splitlines() == [
        "Sales |  | ",
        "Item | 2024 | 2024",
        "Item | Units | Price",
        "North |  | ",
        "Pen | 3 | 0.00001",
    ]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (pa.array([0.1 + 0.2, 1e-7, 1e21, float("nan")]), ["0.3", "0.0000001", "1" + "0" * 21, ""]),
        (pa.array([0.1, None], pa.float32()), ["0.1", ""]),
        (pa.array([Decimal("12345678901234567890.10")]), ["12345678901234567890.10"]),
        (pa.array([Decimal("1E-9")]), ["0.000000001"]),
        (pa.array([2**63 - 1, None]), ["9223372036854775807", ""]),
        (pa.array([datetime.datetime(2024, 3, 5), None]), ["2024-03-05", ""]),
        (pa.array([datetime.datetime(1960, 3, 5, 9, 30)]), ["1960-03-05 09:30:00"]),
        (pa.array([0], pa.timestamp("ms", "+05:30")), ["1970-01-01 05:30:00+05:30"]),
        (pa.array([True, None]), ["True", ""]),
        (pa.array([" a|b\n c", None]).dictionary_encode(), ["a¦b c", ""]),
    ],
)
def test_arrow_tables_and_parquet(tmp_path, values, texts):
    table = pa.table({"v": values})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    expected = "\n".join(["v", *texts])
    assert table_files.read(tmp_path / "t.parquet") == expected
    assert tables.to_text(table) == tables.to_text(table.to_reader()) == expected


@pytest.mark.parametrize(
    ("index", "text"),
    [
        (pd.RangeIndex(2), "v\n5\n6"),
        (pd.Index([7, 3]), "v\n5\n6"),
        (pd.RangeIndex(2020, 2022), "index | v\n2020 | 5\n2021 | 6"),
        (pd.Index(["a", "b"], name="k"), "k | v\na | 5\nb | 6"),
        (pd.period_range("2020-01", periods=2, freq="M"), "index | v\n2020-01 | 5\n2020-02 | 6"),
    ],
)
def test_a_stored_index_is_read_as_a_frames_is(tmp_path, index, text):
    frame = pd.DataFrame({"v": [5, 6]}, index)
    frame.to_parquet(tmp_path / "t.parquet")
    assert table_files.read(tmp_path / "t.parquet") == tables.to_text(frame) == text


def test_a_cut_parquet_file(tmp_path):
    pyarrow.parquet.write_table(pa.table({"v": [1]}), file := io.BytesIO())
    (tmp_path / "t.parquet").write_bytes(file.getvalue()[:-9])
    with pytest.raises(ValueError, match="t.parquet: It cannot be read as a Parquet file"):
        table_files.read(tmp_path / "t.parquet")


def test_too_much_text(read, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_TABLE_CHARACTERS", 11)
    assert read("a,b\nc,1") == "a | b\nc | 1"
    with pytest.raises(ValueError, match="the limit is 11"):
        read("a,b\nc,12")


def test_arrow_is_imported_only_when_needed():
    code = "import sys, tabmath.data.table_files; sys.exit('pyarrow.csv' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
