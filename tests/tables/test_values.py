import datetime
import random
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pytest

from tabmath.tables import bulk, cells
from tabmath.tables.entries import Reader
from tabmath.tables.quantities import NoValue
from tabmath.tables.texts import FEW, Texts


def column(header, texts, scale=1):
    return cells.read_column(header, Texts.of(texts.split("|")), scale)


def shown(numbers):
    found = map(numbers.at, range(len(numbers.known)))
    return "|".join(each.shown if each else "" for each in found)


def total(numbers, mask=None):
    common = numbers.common(np.ones_like(numbers.known) if mask is None else np.array(mask, bool))
    chosen = numbers.known if mask is None else np.array(mask, bool)
    return common._replace(value=common.value.sum(chosen)).shown


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        ("1.2m|1.2M|1200k|1.2 million|1.2E+06|1,200,000|$1.2m|1.2 mn", 1_200_000),
        ("(1,234)|$ (1,234.00)|(1,234 )|1234-|–1234|- 1234|$-1,234|−1 234", -1234),
        ("(9.4%)|(9.4)%|-9.4 %", Fraction("-9.4")),
        ("900*|900†|900 [1]|900¹|900 (est.)|900e|900 (a)|~900|c. 900|nine hundred", 900),
        ("1 1/2|1½|1.5", Fraction(3, 2)),
        ("1.200 €|€1.200", 1200),
        ("1.200,50|1200,5", Fraction("1200.5")),
        ("$0.75|75¢|75c", Fraction(3, 4)),
    ],
)
def test_ways_to_write_one_value(texts, value):
    numbers = column("", texts)
    assert {numbers.at(place).value for place in range(len(numbers.known))} == {value}
    assert not numbers.loose
    assert not numbers.rough.any()


@pytest.mark.parametrize(
    ("header", "texts", "expected"),
    [
        ("Views", "2m|3m", "2000000|3000000"),
        ("Height", "1.8m|1.84 m", "1.8 m|1.84 m"),
        ("Pct.", "1.000|.409", "1|0.409"),
        ("2019", "$22,446|177|23.6%|$—|—%|N/A|TBD", "$22,446.00|177|23.6%||||"),
        ("€m", "1.5|€2m", "€1.50 million|€2 million"),
        ("Area km² (sq mi)", "93 (36)", "93 km²"),
        ("Writer(s)", "3", "3"),
        ("Years", "1999|2004", "1999|2004"),
        ("Time", "1:54.87|2:12:59|59:30|54.87|DNF", "1:54.87|2:12:59|59:30|54.87|"),
        ("Date", "26 March 2006|January 2009|2004", "2006-03-26|January 2009|2004"),
        ("Date", "Sept. 16|Oct. 3", "September 16|October 3"),
        ("Date", "04-13-2008|05-01-2008", "2008-04-13|2008-05-01"),
        ("Born", "November 12, 2006 (age 5)|5–7 June 1862", "2006-11-12|1862-06-05"),
        ("Month", "2024-01|2024-12", "January 2024|December 2024"),
    ],
)
def test_a_column_settles_what_its_cells_mean(header, texts, expected):
    assert shown(column(header, texts)) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("3rd|11th (sf)|T-5|T7|Round 3|2.|DNQ", "3|11|5|7|3|2|"),
        ("W 24–17|L 3-10", "24|3"),
        ("1999–2000|2005/06", "1999|2005"),
        ("6 ft 5 in (1.96 m)|6 ft 0 in (1.83 m)", "77 in|72 in"),
        ("263 lb (119 kg)|200 lb (91 kg)|2 days ago", "263 lb|200 lb|"),
    ],
)
def test_numbers_among_other_text(texts, expected):
    numbers = column("", texts)
    assert (shown(numbers), numbers.loose) == (expected, True)
    assert total(numbers)


@pytest.mark.parametrize("texts", ["Ann|Bo|Room 1", "02134|10001", "03/01/2025|02/02/2025", "|-"])
def test_what_is_no_column_of_values(texts):
    assert column("", texts) is None


def test_a_titles_scale_is_for_amounts_only():
    headers = {"Sales": "5|6", "Year": "2019|2020", "Growth": "5%|6%", "Earnings per share": "5|6"}
    scales = [column(header, texts, 1000).sample.scale for header, texts in headers.items()]
    assert scales == [1000, 1, 1, 1]
    titles = (
        "(thousands)",
        "$M",
        "$'000",
        "in millions",
        "€m",
        "£bn",
        "Deaths per million",
        "2,000",
    )
    assert list(map(cells.scale_in, titles)) == [10**n for n in (3, 6, 3, 6, 6, 9, 0, 0)]


@pytest.mark.parametrize("cell", ["#REF!", "#N/A", "#DIV/0!", "#VALUE!", "########", "<900"])
def test_a_faulty_cell_stops_only_what_needs_it(cell):
    numbers = column("Cost", f"1|2|{cell}|4")
    assert total(numbers, [1, 1, 0, 1]) == "7"
    for use in (lambda: total(numbers), lambda: numbers.take(np.array([2])).at(0)):
        with pytest.raises(NoValue, match=f'Cost holds "{cell}"'):
            use()


def test_styles_are_joined_or_refused():
    assert total(column("", "500 g|2 kg|250 g")) == "2750 g"
    assert total(column("", "$5|177|23.6%"), [1, 1, 0]) == "$182.00"
    assert total(column("", "$5|$6|€3"), [1, 1, 0]) == "$11.00"
    for texts in ("$5|€3", "US$5|C$3"):
        with pytest.raises(NoValue, match="currencies"):
            total(column("", texts))
    assert column("", "5|7|800-1000").rough.tolist() == [False, False, True]
    times = column("Time", "2:12:59|59:30|1:54.87|1:54.9")
    assert times.common(times.known).value.ranks.tolist() == [3, 2, 0, 1]


@pytest.mark.parametrize(
    ("text", "values"), [("1999-00", [1999, 2000]), ("24-17", [24, 17]), ("6–3, 7–5", [6, 3, 7, 5])]
)
def test_every_number_in_a_text(text, values):
    assert [each.value for each in cells.numbers_in(text)] == values


@pytest.mark.parametrize("copies", [1, FEW])
def test_texts(copies):
    texts = Texts.of(pa.chunked_array([["b", "É", None, "é", "N/A", "b"]] * copies))
    assert (len(texts), texts[1]) == (6 * copies, "É")
    assert texts.distinct.to_pylist() == ["b", "É", "", "é", "N/A"]
    assert texts.codes[:6].tolist() == [0, 1, 2, 3, 4, 0]
    assert texts.groups[:6].tolist() == [0, 1, 2, 1, 3, 0]
    assert texts.blank[:6].tolist() == [False, False, True, False, True, False]
    assert list(texts.take(np.array([3, 0]))) == ["é", "b"]


def written(draw, forms):
    if draw.random() < 0.1:
        return draw.choice(["", "n/a", "#REF!", "<9", "8-10", "absent", "1 1/2", "1,23", "0", ".5"])
    number = draw.randrange(10 ** draw.choice([2, 4, 7, 18, 22]))
    digits = f"{number:,}" if draw.random() < 0.5 else str(number)
    digits += draw.choice(["", "", ".5", ".25", ".123456789012"])
    when = datetime.datetime(1990, 1, 1) + datetime.timedelta(minutes=draw.randrange(10**7))
    return draw.choice(forms).format(n=digits, e=digits.translate({44: 46, 46: 44}), d=when)


@pytest.mark.parametrize(
    ("header", "forms"),
    [
        ("", ["{n}", "-{n}"]),
        ("Sales ($000)", ["{n}", "${n}", "({n})", "$ ({n})", "{n}%", "{n}k", "€{n}*", "{n}c"]),
        ("Views", ["{n}m", "{n} million", "~{n}", "{n}"]),
        ("", ["{n} kg", "{n}g", "{n}", "${n}/lb"]),
        ("", ["{e} €", "-{e} €"]),
        ("", ["W {n}", "{n}th"]),
        ("", ["{d}", "{d:%Y-%m-%d}", "{d:%Y-%m-%dT%H:%M:%SZ}", "{d:%Y-%m-%d} 00:00:00", "{d:%Y}"]),
        ("", ["{d:%d/%m/%Y %H:%M}", "{d:%d/%m/%Y}", "{d:%b %d, %Y}", "2023-02-30"]),
    ],
)
def test_arrow_reads_what_python_reads(header, forms):
    draw = random.Random(0)
    texts = [written(draw, forms) for _ in range(400)]
    small = cells.read_column(header, Texts.of(texts))
    large = bulk.read(pa.array(texts), Reader.of(header, texts, 1))
    for place, text in enumerate(texts):
        assert large.faulty[place] == small.faulty[place], text
        assert large.rough[place] == small.rough[place], text
        assert small.faulty[place] or large.at(place) == small.at(place), text


def test_large_columns():
    count = 50_000
    prices = [f"${cents // 100:,}.{cents % 100:02}" for cents in range(0, 7 * count, 7)]
    expected = f"${7 * count * (count - 1) / 200:,.2f}"
    assert total(cells.read_column("", Texts.of(prices))) == expected
    assert total(cells.read_column("", Texts.of(["", "", "", "2 kg"] * count))) == "100000 kg"
    with pytest.raises(NoValue, match="#REF!"):
        total(cells.read_column("", Texts.of([*prices, "#REF!"])))
    assert cells.read_column("", Texts.of([f"Customer {n}" for n in range(count)])) is None
    assert cells.read_column("", Texts.of([*map(str, range(count)), "007"])) is None
