import time

import numpy as np
import pytest

from tabmath.tables import grid, sheet, to_rows
from tabmath.tables.lines import ROWS
from tabmath.tables.quantities import NoValue


def read(table):
    return grid.read(table.replace(" / ", "\n"))


def total(found, column):
    line = found.columns[column]
    return line.numbers.common(line.body).value.sum(line.body & line.numbers.known)


def left_out(found):
    return np.flatnonzero(~found.body).tolist()


@pytest.mark.parametrize(
    ("table", "headers", "title"),
    [
        ("pen|$2 / cup|$3", ",", ""),
        ("Ulm|1996 / Rio|2006", ",", ""),
        ("Item|2022|2023 / A|1900|2000", "Item,2022,2023", ""),
        ("Name|Score / Ann|absent / Bo|3", "Name,Score", ""),
        ("Sales in May / Day|Sold / Mon|3", "Day,Sold", "Sales in May"),
        ("Sales|Sales|Sales / Day|A|B / Mon|3|4 / Tue|5|6", "Day,A,B", "Sales"),
        ("Exported:|2024-01-05| / Day|A|B / Mon|3|4", "Day,A,B", "Exported: 2024-01-05"),
        ("|Day|Sold| / |---|---:| / |Mon|3|", "Day,Sold", ""),
        ("Day|Run|Swim / |(km)| / Mon|3|4", "Day,Run (km),Swim", ""),
        ("Town|People|Area / |(thousands)| / Ulm|3|4", "Town,People (thousands),Area", ""),
        ("Name||Party / Ann|x|Red / Bo|y|Blue", "Name,,Party", ""),
        (
            "Shop|2023||2024| / |In|Out|In|Out / A|1|2|3|4",
            "Shop,2023 In,2023 Out,2024 In,2024 Out",
            "",
        ),
        ("||A|||B| / |x|y|z|x|y|z / p|1|2|3|4|5|6", ",A x,A y,A z,B x,B y,B z", ""),
        ("|A||B|| / |x|y|x|y|Rest / p|1|2|3|4|5", ",A x,A y,B x,B y,Rest", ""),
        ("Club|Cup|Cup|Age / Club|Won|Lost|Age / A|1|2|3", "Club,Cup Won,Cup Lost,Age", ""),
        (
            "||Year Ended May 31,| / |2019|2018|2017 / ||(in millions)| / Sales|$5|$6|$7",
            ",2019,2018,2017",
            "Year Ended May 31, (in millions)",
        ),
        ("|2019|2018 / |€m|€m / Sales|5|6", ",2019,2018", "€m"),
    ],
)
def test_headers_are_joined_and_titles_set_apart(table, headers, title):
    found = read(table)
    assert (found.headers, found.title) == (headers.split(","), title)


@pytest.mark.parametrize(
    "top",
    ["Sales in thousands / Shop|2019|2018", "(In thousands)|2019|2018", "|2019|2018 / |$'000|"],
)
def test_a_scale_reaches_every_measure(top):
    found = read(f"{top} / A|5|6 / B|7|9")
    assert [line.sample.scale for line in found.columns[1:]] == [1000, 1000]
    assert found.header_line.numbers.at(1).value == 2019


@pytest.mark.parametrize(
    ("rows", "sections"),
    [
        ("Fruit|| / Fig|1|2 / Nuts|| / Pecan|3|4", "Fruit,Nuts"),
        ("|Fruit| / Fig|1|2 / |Nuts| / Pecan|3|4", "Fruit,Nuts"),
        ("Fig|1|2 / Nuts|Nuts|Nuts / Pecan|3|4", ",Nuts"),
        ("Fruit:|| / Fig|1|2 / Yam|2|5 / Total fruit|3|7 / Tax|9|9", "Fruit,Fruit,Fruit,"),
        ("Fruit|| / Fig|1|2 / Nuts|| / Pecan|3|4 / Total|4|6", "Fruit,Nuts,"),
        (
            "2019|| / In:|| / a|1|2 / Out:|| / a|3|4 / 2018|| / a|5|6 / b|7|9",
            "2019 In,2019 Out,2018,2018",
        ),
    ],
)
def test_section_rows_become_a_column(rows, sections):
    found = read(f"Item|A|B / {rows}")
    assert found.headers[found.sections] == "Section"
    assert list(found.columns[found.sections].texts) == sections.split(",")


def test_stacked_periods_are_sections_and_plain_repeats_are_dropped():
    found = read("|Fiscal 2019| / |High|Low / Q1|9|8 / |Fiscal 2018| / |High|Low / Q1|7|6")
    assert list(found.columns[found.sections].texts) == ["Fiscal 2019", "Fiscal 2018"]
    found = read("Day|Km / Mon|1 / Day|Km / Tue|2")
    assert (list(found.columns[0].texts), found.sections) == (["Mon", "Tue"], None)


@pytest.mark.parametrize(
    "table", ["Town|Km / Rome| / Ulm|3 / Rio|4", "Name|A|B / Ann|1|2 / Bo|| / Cy|3|4"]
)
def test_a_row_with_missing_values_is_data(table):
    found = read(table)
    assert (found.height, found.sections) == (3, None)


def test_merged_labels_are_filled_down_and_ranks_are_not():
    found = read("Region|Town|Km / North|a|1 / |b|2 / South|c|4 / |d|8")
    assert list(found.columns[0].texts) == ["North", "North", "South", "South"]
    found = read("Rank|Town|Km / 1|a|1 / |b|2 / 3|c|4 / |d|8")
    assert list(found.columns[0].texts) == ["1", "", "3", ""]


@pytest.mark.parametrize(
    ("rows", "places"),
    [
        ("A|10 / B|20 / TOTAL:|30", [2]),
        ("A|10 / B|20 / Total sales|30", [2]),
        ("A|10 / B|20 / |30", [2]),
        ("All regions|30 / A|10 / B|20", [0]),
        ("A|10 / B|20 / Combined|30", [2]),
        ("Sales|100 / Costs|60 / Net income|40", [2]),
        ("A|10.4 / B|20.4 / C|30.4 / All|61.3", [3]),
        ("A|10 / B| / C|20 / Total sales|45", [3]),
        ("A|1 / B|2 / East total|3 / C|4 / D|5 / West total|9 / All|12", [2, 5, 6]),
        ("A|10 / B|20 / Subtotal|30 / Tax|3 / Total due|33", [2, 4]),
        (
            "A|10 / B|20 / C|25 / Average|18.3 / Max|25 / Min|10 / Median|20 / Count|3",
            [3, 4, 5, 6, 7],
        ),
        ("A|12 / B|25 / C|31 / D|17 / E|40 / Company|125", [5]),
        ("A|10 / B|#REF! / C|5 / Total sales|#REF!", [3]),
        ("A|10 / B|20 / C|30", []),
        ("Ann|10 / Bo|20 / Max|20", []),
        ("Good|10 / Poor|5 / Average|20", []),
        ("Alien|10 / Total Recall|25 / Up|7", []),
    ],
)
def test_totals_stay_outside_the_body(rows, places):
    assert left_out(read(f"Name|Size / {rows}")) == places


@pytest.mark.parametrize(
    ("table", "places"),
    [
        ("Kind|Item|Price / Office|Pen|10 / Office|Tape| / Office Total||30 / Home|Mop|2", [2]),
        ("Club|Year|Goals / A|1990|3 / A|1991|4 / A|Total|7 / B|1992|5", [2]),
        ("Day|Kind|Seconds / May 1|Total|30 / May 9|Partial|20 / June 2|Total|7", []),
        (
            "Item|Qty|Each|Sum / a|1|10|10 / b|2|10|20 / ||Subtotal|30 / ||Tax|3 / ||Total|33",
            [2, 4],
        ),
        ("Name|A|B / x|1|10 / y|2|20 / z|3|30", []),
    ],
)
def test_totals_among_several_columns(table, places):
    assert left_out(read(table)) == places


def test_a_total_with_no_label_is_named_after_its_section():
    found = read("|A|B / In:|| / a|1|2 / b|3|5 / |4|7 / Out:|| / a|2|2 / b|4|4 / |6|6 / |10|13")
    assert [found.name(ROWS, p) for p in left_out(found)] == ["Total In", "Total Out", "Total"]


def test_measures_are_no_ids_years_totals_or_changes():
    found = read("Name|ID|Born|Q1|Q2|Both|Change / A|7|1990|1|2|3|1 / B|8|1985|10|30|40|20")
    assert found.measures == (3, 4)
    assert found.row(1).numbers.at(5).value == 40


def test_a_faulty_cell_is_faulty_along_its_row_too():
    row = read("Name|A|B / x|1|#REF! / y|2|3 / z|4|5").row(0)
    with pytest.raises(NoValue, match="#REF!"):
        row.numbers.common(row.body)


def test_a_column_gives_its_neighbours_currency_or_unit():
    found = read("Who|Amount|Currency / a|5|USD / b|7|EUR / c|1|USD")
    with pytest.raises(NoValue, match="currencies"):
        total(found, 1)
    assert found.columns[1].numbers.common(np.array([True, False, True])).unit == "$"
    mass = read("What|Qty|Unit|Price / a|500|g|3 / b|2|kg|4 / c|1|g|5")
    assert (total(mass, 1), total(mass, 3)) == (2501, 12)


@pytest.mark.parametrize(
    "table",
    [
        "Item|Price / Pen|1 / Mop|12 / | / Staff|Salary / Ann|30 / Bo|40",
        "Item|Price / Pen|1 / Mop|12 / Staff|Salary / Ann|30 / Bo|40",
        "Item|Price / Pen|1 / Mop|12 /  / People / Staff|Salary / Ann|30 / Bo|40",
        "Item|Price||Staff|Salary / Pen|1||Ann|30 / Mop|12||Bo|15 / |||Cy|25",
    ],
)
def test_two_tables_in_one_sheet(table):
    grids = grid.read_all(table.replace(" / ", "\n"))
    assert [each.headers for each in grids] == [["Item", "Price"], ["Staff", "Salary"]]
    assert [total(each, 1) for each in grids] == [13, 70]


@pytest.mark.parametrize(
    "table",
    [
        "Item|Price / Pen|1 / | / Mop|12 / Tape|2",
        "Item|Price||Sold / Pen|1||3 / Mop|12||4 / Tape|2||5",
    ],
)
def test_blank_rows_and_columns_alone_split_nothing(table):
    assert [total(each, 1) for each in grid.read_all(table.replace(" / ", "\n"))] == [15]


def test_a_narrower_table_above_is_no_title():
    grids = grid.read_all("Item|Price\nPen|1\nMop|2\n|\nShop|2019|2020\nA|30|1\nB|40|2")
    assert [each.headers for each in grids] == [["Item", "Price"], ["Shop", "2019", "2020"]]


def test_lists_give_a_value_each_and_leave_other_measures_alone():
    assert total(read("Stem|Leaf / 0|5 / 2|0, 5 / 3| / 10|1"), 0) == 5 + 20 + 25 + 101
    found = read("Name|Age|Scores / Ann|9|3, 5, 10 / Bo|8|4")
    assert (found.body.sum(), total(found, 1), total(found, 2)) == (2, 17, 22)
    assert read("Name|Years / Ann|1990, 1994 / Bo|1998").height == 2


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n \t\n", "\u2028"])
@pytest.mark.parametrize("count", [3, 3000])
def test_origins_agree_with_the_problems_rows(end, count):
    lines = ["Title", "| Né | A | B", "|---|---|---", "| | |", "| Part:"]
    lines += [f"| é{n}\u00a0| {n % 7} " + "| 1" * (n % 2) for n in range(count)]
    table = end.join(lines)
    found, rows = grid.read(table), to_rows(table)
    assert found.height == count
    for line in found.columns[: found.sections]:
        origins = [line.origins(place)[0] for place in range(count)]
        assert [rows[down][across] for down, across in origins] == list(line.texts)
    assert found.describe(found.columns[1].origins(2)[0]) == "A of é2: 2"


def test_a_large_table_has_its_sections_and_totals_found_quickly():
    lines = ["Item|Sold|Price"]
    for part in range(20_000):
        lines += [f"Part {part}||", *(f"All Saints|{n + 11}|3" for n in range(3)), "Sum total|36|9"]
    start = time.process_time()
    found = grid.read("\n".join(lines))
    assert (found.height, total(found, 1)) == (80_000, 36 * 20_000)
    assert found.columns[found.sections].texts[79_999] == "Part 19999"
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("a|" * 200, "201 columns"),
        ("Day|Sold", "no rows"),
        (" | \n---", "no cells"),
        ("", "no cells"),
    ],
)
def test_what_is_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        grid.read(table)


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="10,000,001 rows"):
        grid.read("1\n" * (sheet.MAX_ROWS + 2))
