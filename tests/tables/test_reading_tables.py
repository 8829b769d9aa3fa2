import time
from fractions import Fraction

import pandas as pd
import pytest
from table_trees import SHOP, read, shown

from tabmath import Problem
from tabmath.tables import cells, grid, quantities, sheet


@pytest.mark.parametrize(
    ("text", "value", "kind"),
    [
        ("1,426", 1426, "number"),
        ("−3.5", Fraction(-7, 2), "number"),
        ("-$75", -75, "money"),
        ("($1,200.50)", Fraction(-2401, 2), "money"),
        ("$14.38 per lb", Fraction(1438, 100), "money"),
        ("$3/kilogram", 3, "money"),
        ("12 €", 12, "money"),
        ("$1.2M", 1_200_000, "money"),
        ("805 kWh", 805, "number"),
        ("-2°C", -2, "number"),
        ("2 3/4", Fraction(11, 4), "fraction"),
        ("35%", 35, "percent"),
        ("12:05 A.M.", 5, "time"),
        ("3pm", 900, "time"),
        ("14:30", 870, "time"),
        ("1 hour and 15 minutes", 75, "duration"),
    ],
)
def test_cells_are_typed(text, value, kind):
    assert cells.parse(text)[:2] == (value, kind)


@pytest.mark.parametrize("text", ["Q1", "10-19", "Room 101", "44-mm washers", "3,50", "two", ""])
def test_names_are_no_numbers(text):
    assert cells.parse(text) is None


@pytest.mark.parametrize(
    ("table", "headers"),
    [
        ("pen | $2\ncup | $3", ["", ""]),
        ("Country | 1996 | 2006\nChad | 12 | 20", ["Country", "1996", "2006"]),
        ("Ulm | 1996\nRio | 2006", ["", ""]),
        ("x | y\n1 | 2", ["x", "y"]),
        (" | 0 pets | 1 pet\nYoung | 3 | 4", ["", "0 pets", "1 pet"]),
        ("Sales in May\nDay | Sold\nMon | 3", ["Day", "Sold"]),
        ("| Day | Sold |\n|---|---:|\n| Mon | 3 |", ["Day", "Sold"]),
        ("Exported: | 2024-01-05 |\nDay | A | B\nMon | 3 | 4", ["Day", "A", "B"]),
        ("Item | 2022 | 2023\nA | 1900 | 2000", ["Item", "2022", "2023"]),
        ("Step | Lead time\n1 | 5", ["Step", "Lead time"]),
        ("```csv\nDay | Run\n | (km)\nMon | 3\n```", ["Day", "Run (km)"]),
        ("Name | 10\nAnn | 12", ["", ""]),
    ],
)
def test_the_header_is_found(table, headers):
    assert grid.read(table).headers == headers


def test_stems_and_lists_give_a_value_each():
    stems = "Stem | Leaf\n0 | 5\n2 | 0, 5, 5\n3 |\n10 | 1"
    assert shown("?", stems, "total", "Value", "all") == str(5 + 20 + 25 + 25 + 101)
    assert shown("25?", stems, "count", "all", "where=", "Value", "25") == "2"
    lists = "Name | Age | Scores\nAnn | 9 | 3, 5, 10\nBo | 8 | 4"
    assert shown("Ann?", lists, "mean", "Scores", "Ann") == "6"
    assert shown("?", lists, "total", "Age", "all") == "17"


def test_a_total_row_or_column_is_not_counted_twice():
    table = (
        "Shop | May | June | Total\nNorth | 1 | 2 | 3\nSouth | 10 | 20 | 30\nTotal | 11 | 22 | 33"
    )
    assert shown("?", table, "total", "May", "all") == "11"
    assert shown("?", table, "cell", "Shop", "largest", "June", "all") == "South"
    assert shown("?", table, "total", "rowtotals", "all") == "33"


def test_a_long_table_whose_every_row_might_be_a_total_is_read_quickly():
    rows = (f"All Saints {row} | {row % 7 + 10} | {row % 5 + 10} | 3" for row in range(2000))
    start = time.process_time()
    assert grid.read("\n".join(["School | A | B | C", *rows])).body.sum() == 2000
    assert time.process_time() - start < 2


def test_blanks_are_passed_over_and_words_and_units_are_read():
    assert shown("?", "A | B | C\nx | 2 | 1\ny | n/a | 1\nz | 4 | 1", "mean", "B", "all") == "3"
    worded = "A | B | C\nx | 2 | 1\ny | about ten | 1\nz | 4 | 1"
    assert shown("?", worded, "mean", "B", "all") == "16/3"
    assert shown("?", "A | B\nx | 500 g\ny | 2 kg", "total", "B", "all") == "2500"
    assert shown("?", "A | B\nx | 500 g\ny | 2 km", "total", "B", "all") is None


def test_dates():
    table = "Date | Km\n2025-03-30 | 1\n2025-04-02 | 2\n2025-04-09 | 4"
    assert shown("On April 2?", table, "total", "Km", "2025-04-02") == "2"
    assert shown("In April?", table, "total", "Km", "April") == "6"
    assert shown("After 1 Apr?", table, "total", "Km", "where>", "Date", "1 Apr") == "6"
    assert shown("?", "Date | Km\n13/01/2025 | 1\n02/02/2025 | 2", "range", "Date", "all") == "20"
    assert shown("?", "Date | Km\n03/01/2025 | 1\n02/02/2025 | 2", "range", "Date", "all") is None


def mentioned(question, table=SHOP):
    links = read(question, table).reading.links
    return [link.leaf.name for link in links if link.matches and link.role != "number"]


def test_the_longer_name_takes_the_words():
    assert mentioned("price of paper towels") == ["Price", "Paper towels"]
    assert mentioned("2 mops, paper towels and paper") == ["Mop", "Paper towels", "Paper"]
    assert mentioned("Is a plan B dear?", "Plan | Fee\nA | 1\nB | 2") == ["Plan", "B"]
    assert mentioned("unit price in Jan", "month | unitPrice\nJanuary | 1") == [
        "unitPrice",
        "January",
    ]


def test_a_long_table_gives_the_rows_that_are_named():
    table = "Name | Score\n" + "\n".join(f"P{number} | {number}" for number in range(1500))
    assert (
        shown("P1234 less P7?", table, "-", "total", "Score", "P1234", "total", "Score", "P7")
        == "1227"
    )


@pytest.mark.parametrize(
    ("question", "table", "cause"),
    [
        ("?", "a | " * 200 + "a\n" + "1 | " * 200 + "1", "201 columns"),
        ("?", "Day | Sold", "no rows"),
        ("?", " | \n---", "no cells"),
        ("?", None, "no table"),
        ("1 " * 13, SHOP, "13 numbers"),
        ("a " * 161, SHOP, "161 words"),
    ],
)
def test_what_is_refused(question, table, cause):
    with pytest.raises(ValueError, match=cause):
        read(question, table)


def test_a_table_past_the_limit_of_rows_is_refused(monkeypatch):
    assert sheet.MAX_ROWS == 10_000_000
    monkeypatch.setattr(sheet, "MAX_ROWS", 50)
    assert read("?", "Name | Size\n" + "a | 1\n" * 50).reading.grid.height == 50
    with pytest.raises(ValueError, match="51 rows"):
        read("?", "Name | Size\n" + "a | 1\n" * 51)


def test_rows_records_and_frames_are_the_same_table():
    rows = [["Day", "Km"], ["Mon|Tue", 0.1 + 0.2], ["Wed", None]]
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    for table in (rows, records, frame, frame.set_index("Day"), frame.iloc[[0, 1]]):
        assert Problem("?", table=table).rows == [["Day", "Km"], ["Mon¦Tue", "0.3"], ["Wed", ""]]
    with pytest.raises(ValueError, match="row of a table"):
        Problem("?", table=["a", "b"])


@pytest.mark.parametrize(
    ("quantity", "plain", "text"),
    [
        ((Fraction(48, 5), "money", "$"), "9.60", "$9.60"),
        ((Fraction(-2001, 200), "money", "€"), "-10.005", "-€10.01 (exactly -10.005)"),
        ((Fraction(4, 10), "fraction"), "2/5", "2/5 (0.4)"),
        ((Fraction(100, 3), "percent"), "100/3", "100/3% (about 33.33%)"),
        ((Fraction(725), "time"), "12:05 P.M.", "12:05 P.M."),
        ((Fraction(61), "duration"), "1 hour and 1 minute", "1 hour and 1 minute"),
    ],
)
def test_answers_are_exact(quantity, plain, text):
    assert (quantities.Quantity(*quantity).plain, quantities.Quantity(*quantity).shown) == (
        plain,
        text,
    )


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("A | $5 / B | $7 / C | $(5.00)", "7"),
        ("A | 5 / B | 7 / C | 9 / D | ~40", "61"),
        ("A | 5 / B | 7 / C | 9 / D | absent", "21"),
        ("A | $5 / B | $7 / C | $9 / D | $5 CR", None),
        ("A | $5m / B | $300k", "5300000"),
        ("A | 1 200 / B | 5", "1205"),
        ("A | 10 / B | 20 / Total sales | 30", "30"),
        ("A | 10 / B | 20 /  | 30", "30"),
        ("A | 1 / B | 2 / East total | 3 / C | 4 / D | 5 / West total | 9 / All | 12", "12"),
        ("A | 10 / B | 20 / Average | 15", "30"),
        ("Good | 10 / Poor | 5 / Average | 20", "35"),
        ("A | 10 / B | 20 / Source: a survey |", "30"),
        ("A | 02134 / B | 10001", None),
    ],
)
def test_totals_of_tables_as_people_keep_them(rows, total):
    assert shown("?", "Name | Size\n" + rows.replace(" / ", "\n"), "total", "Size", "all") == total


@pytest.mark.parametrize(
    ("header", "cells", "limit", "count"),
    [
        ("Minutes", "30 150 90", "2 hours", "1"),
        ("Hours", "1 2 0.5", "45 minutes", "2"),
        ("Mass", "500g 900g", "0.6 kg", "1"),
        ("Rate", "0.5 0.1 0.3", "20%", "2"),
        ("Win pct", ".750 .400", "50%", "1"),
        ("Sales ($M)", "5 25", "$10M", "1"),
        ("Sales ($000)", "500 2500", "$1 million", "1"),
        ("Start", "1:00:00PM 9:30:15AM", "noon", "1"),
        ("Length", "3:30 4:30", "4 minutes", "1"),
        ("Date", "3/14/2024 3/18/2024 4/2/2024", "3/16/2024", "2"),
    ],
)
def test_a_limit_is_on_its_columns_scale(header, cells, limit, count):
    table = f"Name | {header}\n" + "\n".join(f"x | {cell}" for cell in cells.split())
    number = read(f"Over {limit}?", table).reading.links[0].leaf.name
    assert shown(f"Over {limit}?", table, "count", "all", "where>", header, number) == count


def test_pay_is_by_the_hour_and_ids_are_no_measure():
    table = "Name | In | Out | Rate\nAnn | 9:00 | 17:00 | $20\nBo | 9:00 | 12:00 | $10"
    assert shown("?", table, "total", "each*", "each-", "Out", "In", "Rate", "all") == "190"
    assert shown("?", "Name | ID | Q1 | Q2\nAnn | 1001 | 1 | 2", "total", "rowtotals", "all") == "3"


def test_frames_with_other_labels():
    frame = pd.DataFrame({"k": ["a", "a", "b"], "v": [0.1, 0.1, 2]}).astype({"v": "float32"})
    grouped = frame.groupby("k").agg({"v": ["min", "max"]})
    assert Problem("?", table=grouped).rows[:2] == [["k", "v min", "v max"], ["a", "0.1", "0.1"]]
    assert Problem("?", table=pd.Series([5], [2020])).rows == [["index", "Column 1"], ["2020", "5"]]


def test_an_amount_takes_its_columns_scale_and_a_year_does_not():
    asked = "Were there more than 5000 in 2020?"
    across = "Town | 2019 (thousands) | 2020 (thousands)\nAvon | 3 | 4\nBath | 6 | 7"
    assert shown(asked, across, "cell", "Town", "where>", "2020 (thousands)", "5000") == "Bath"
    down = "Year | Visitors (thousands)\nFY 2019 | 3\nFY 2020 | 7"
    for row, truth in [("FY 2019", "no"), ("FY 2020", "yes")]:
        assert shown(asked, down, ">", "total", "Visitors (thousands)", row, "5000") == truth


@pytest.mark.parametrize(
    ("question", "rows", "towns"),
    [
        ("Visitors after 2019?", ("where>", "Day", "2019"), "Avon, Bath"),
        ("The 2020 visitors?", ("2020",), "Avon"),
        ("Visitors with permit 4711?", ("Permit 4711",), "Avon"),
        ("Over 2000 visitors?", ("where>", "Visitors (thousands)", "2000"), "Avon, Bath"),
        ("After 5000 visitors?", ("where>", "Visitors (thousands)", "5000"), "Bath"),
    ],
)
def test_a_year_or_a_name_outside_the_first_column_takes_no_scale(question, rows, towns):
    table = """Town | Day | Permit | Visitors (thousands)
    Avon | 2020-01-03 | Permit 4711 | 3
    Bath | 2021-01-04 | Permit 4712 | 7"""
    assert shown(question, table, "cell", "Town", *rows) == towns


def test_a_capital_b_is_billions_only_under_a_header_of_large_numbers():
    assert (
        shown("?", "A | Views\nx | 1.2B\ny | 900M\nz | 3B", "max", "Views", "all") == "3000000000"
    )
    assert shown("?", "A | Seat\nx | 12B\ny | 7B", "max", "Seat", "all") != "12000000000"


def test_a_span_of_days_among_amounts_is_a_remark():
    stub = "Employee | Period\nKim | May 20-26\nIncome tax | $100.70\nOther taxes | $62.73"
    assert shown("?", stub, "total", "Period", "all") == "163.43"
