"""Long columns take quicker ways, which must select the rows that plain Python does."""

import datetime

import numpy as np
import pytest

from tabmath import tables
from tabmath.data import csv_layout, table_files
from tabmath.domains.tables import linking, summaries
from tabmath.tables import grid, threads

HEIGHT = 6000
DAYS = [datetime.date(2020, 11, 1) + datetime.timedelta(row * 7 % 500) for row in range(HEIGHT)]
ORDERS = ["ab17" if row == 5555 else f"AB{row}" for row in range(HEIGHT)]  # Hardly any repeat.
SHOPS = [f"{'Shop' if row % 7 else 'SHOP'} x{row // 2}" for row in range(HEIGHT)]
REGIONS = [
    "Total" if row == HEIGHT - 1 else ("North", "", "South")[row % 3] for row in range(HEIGHT)
]
ROWS = zip(ORDERS, SHOPS, REGIONS, map(str, DAYS), range(HEIGHT), strict=True)
TABLE = tables.to_text([["Order", "Shop", "Region", "Date", "Units"], *ROWS])


@pytest.mark.parametrize(
    ("named", "column", "is_meant"),
    [
        ("AB17", ORDERS, lambda order: order.upper() == "AB17"),
        ("Shop x10", SHOPS, lambda shop: shop.endswith(" x10")),
        ("South", REGIONS, lambda region: region == "South"),
        ("March 2021", DAYS, lambda day: (day.year, day.month) == (2021, 3)),
        ("2022", DAYS, lambda day: day.year == 2022),
        ("Q4", DAYS, lambda day: day.month > 9),
    ],
)
def test_a_name_selects_its_rows(named, column, is_meant):
    reading = linking.read(f"How many units for {named}?", TABLE)
    (link,) = (each for each in reading.named_cells if each.leaf.name == named)
    meant = [row for row, cell in enumerate(column) if is_meant(cell) and reading.grid.body[row]]
    assert meant and link.selection.places.tolist() == meant


def test_blanks_and_first_places_are_those_of_plain_python():
    line = grid.read(TABLE).columns[2]
    assert line.texts.blank.tolist() == [not region for region in REGIONS]
    random = np.random.default_rng(0)
    groups, mask = random.integers(50, size=300), random.random(300) < 0.3
    firsts = {groups[place]: place for place in reversed(np.flatnonzero(mask))}
    assert summaries._firsts(groups, mask).tolist() == sorted(firsts.values())


def test_blocks_and_columns_that_are_read_on_threads_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setattr(threads, "_AT_ONCE", 3)
    monkeypatch.setattr(threads, "LEAST_ROWS", 1)
    monkeypatch.setattr(csv_layout, "BLOCK_BYTES", 20_000)
    written = TABLE.replace("Units", "Sold")  # So that no earlier reading of it is at hand.
    (tmp_path / "long.csv").write_text(written.replace(" | ", ","))
    assert table_files.read(tmp_path / "long.csv") == written
    _, _, _, dates, sold = linking.read("How many were sold?", written).grid.columns
    assert sold.numbers.values.sizes.tolist() == list(range(HEIGHT))
    assert dates.numbers.values.sizes.tolist() == [day.toordinal() for day in DAYS]
