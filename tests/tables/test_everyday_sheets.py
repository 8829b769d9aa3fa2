"""Layouts and spellings of the sheets that people keep, with sums worked out beforehand."""

import subprocess
import sys
import time
from fractions import Fraction

import pytest
from table_trees import shown

from tabmath.tables import cells, grid
from tabmath.tables.quantities import NoValue
from tabmath.tables.texts import Texts

COSTS = "Item|Cost / Rent|500 / Food|120 / Bus|45"


def read(table):
    return grid.read_all(table.replace(" / ", "\n"))


def total(line):
    common = line.numbers.common(line.body)
    return common._replace(value=common.value.sum(line.body & line.numbers.known)).shown


def column(texts, header="Value"):
    rows = (f"{name}|{text}" for name, text in zip("abcdef", texts.split(";"), strict=False))
    return read(" / ".join([f"Item|{header}", *rows]))[0].columns[1]


@pytest.mark.parametrize(
    ("table", "sections"),
    [
        (
            "January| / Item|Spend / Rent|5 / Food|2 / | / February| / Item|Spend / Rent|6",
            "January,January,February",
        ),
        (
            "Item|Sum / Income| / Pay|30 / Tips|2 / Total income|32 / Rent|9",
            "Income,Income,Income,",
        ),
        ("In| / Pay|30 / Total in|30 / Out| / Rent|9 / Total out|9", "In,In,Out,Out"),
    ],
)
def test_titles_of_blocks_are_sections(table, sections):
    (found,) = read(table)
    assert (found.title, list(found.columns[found.sections].texts)) == ("", sections.split(","))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Product|Sold / Colgate Total|340 / Crest|120 / Aim|95", "555"),
        ("Product|Sold / Crest|120 / Colgate Total|340 / Aim|95", "555"),
        ("Product|Sold / Crest|120 / Aim|95 / Colgate Total|40", "255"),
        ("Product|Sold / Shop total|215 / Crest|120 / Aim|95", "215"),
        (f"{COSTS} / House total|660", "665"),
        (f"{COSTS} / TOTAL OUT|665 / Monthly budget|900 / Left over|235", "665"),
        (f"{COSTS} / Total|665 / Wages|900 / To save|235", "665"),
        (f"{COSTS} / Total fixed|665 / Cinema|20 / Books|15", "700"),
        (f"{COSTS} / Carried forward|665 / Brought forward|665 / Mop|5", "670"),
        (f"{COSTS} / of which night bus|15", "665"),
        (f"{COSTS} / Σ|665 / Std dev|244 / Range|455", "665"),
        (
            "Line|What|Amount / 1|Bolts|40 / 2|Nuts|25 / |Goods|65 / |Carriage|8 / |Discount|-5"
            " / |Amount payable|68",
            "65",
        ),
        (f"{COSTS} / Total|665 / Largest|500 / Number of items|3 / % of budget|74%", "665"),
        (f"{COSTS} / All amounts in thousands|", "665 thousand"),
        ("Region|Shop|Sales / N|a|10 / S|b|20 / |c|7 / |Total|37", "37"),
        ("Day|Litres|Price / Mon|42,5|1,689 / Tue|38,25|1,729", "3.418"),
        ("Town|Area|People / Ulm|42,5|1,689 / Rio|38,25|980", "2669"),
    ],
)
def test_the_sum_of_the_last_column(table, expected):
    assert total(read(table)[0].columns[-1]) == expected


@pytest.mark.parametrize("above", ["", "Name|Hours / Ann|3 / Bo|4 / | / "])
def test_a_block_of_settings_has_no_header(above):
    found = read(f"{above}Settings| / Hourly rate|45 / Tax rate|20%")[-1]
    assert (found.title, list(found.columns[1].texts)) == ("Settings", ["45", "20%"])


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("$(5);$10;$20", "$25.00"),
        ("CHF 1’200;CHF 300", "CHF 1,500.00"),
        ("▲5;▼3;▲2", "4"),
        ("*12;13;5", "30"),
        ("2 lakh;50,000", "250000"),
        ("$1.2T;$800bn", "$2,000,000,000,000.00"),
        ("1,689;1,729;1,659;42,5;38,25", "85.827"),
        ("n.a.;TBC;missing;10;20", "30"),
        ("1 kg 200 g;300 g", "1500 g"),
        ("10 st 4 lb;150 lb", "294 lb"),
        ("5 dl;1 L;1 L", "2.5 L"),
        ("1 Gbps;500 Mbps", "1.5 Gbps"),
        ("1h30;45min", "2 hours and 15 minutes"),
        ("1d 4h;20h", "48 hours"),
        ("1h 5m 30s;54m 30s", "7200 seconds"),
        ("2 years 6 months;6 months", "36 months"),
    ],
)
def test_sums_of_cells(texts, expected):
    assert total(column(texts)) == expected


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        *((f"{cell};10;20", "an error") for cell in ("#BEZUG!", "#ref!", "ERROR", "=B2+B3", "inf")),
        *((texts, "currencies") for texts in ("5 PLN;9 CZK", "500 kr;$10", "$5 CAD;$10 USD")),
        ("₽500;₩300", "currencies"),
        ("$20/hr;$60,000/yr", "hours worked"),
        ("3 boxes;2 kg;1 kg", "units do not match"),
        ("5 CR;10 DR;20 DR", "5 CR"),
    ],
)
def test_what_cannot_be_added(texts, cause):
    with pytest.raises(NoValue, match=cause):
        total(column(texts))


@pytest.mark.parametrize("texts", ["May 20-26;holiday", "May 20-26;Room 4;busy", "OK;ERROR;ERROR"])
def test_text_stays_text(texts):
    assert column(texts).numbers is None


def test_a_scale_as_a_factor_and_a_year_of_two_digits():
    assert total(column("5;7", "Sales (×1,000)")) == "12 thousand"
    assert cells.parse("5-Mar-24").shown == "2024-03-05"


def test_a_price_for_100_g_compares_with_one_for_a_kilogram():
    table = "Item|Price\nHam|£1.80/100g\nBeef|£11.50/kg\nPork|£9.00/kg"
    assert Fraction(shown("What is the highest price?", table, "max", "Price", "all")) == 18


@pytest.mark.parametrize("unit", ["km squared", "square km", "sq km", "km2", "km²"])
def test_ways_to_write_an_area(unit):
    table = "Park|Area (ha)\nA|5000\nB|20000\nC|9000"
    question = f"How many parks have an area less than 100 {unit}?"
    assert shown(question, table, "count", "all", "where<", "Area (ha)", "100") == "2"


@pytest.mark.parametrize("header", ["Start", "Duration"])
def test_a_large_column_of_times_is_read_quickly(header):
    texts = Texts.of([f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}" for s in range(86_400)])
    start = time.process_time()
    numbers = cells.read_column(header, texts)
    assert time.process_time() - start < 1
    assert numbers.values.sum(numbers.known) == Fraction(sum(range(86_400)), 60)


def test_importing_the_package_loads_no_arrays():
    program = "import sys, tabmath; sys.exit(bool({'numpy', 'pyarrow'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", program], check=True)
