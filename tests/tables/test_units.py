import subprocess
import sys
from fractions import Fraction

import pytest

from tabmath.tables import cells, quantities, units, words
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import MONEY, NoValue, Quantity
from tabmath.tables.texts import Texts


def amount(text):
    """A question's number, or the cell of "header: cell"."""
    header, colon, cell = text.rpartition(": ")
    if colon:
        return cells.read_column(header, Texts.of([cell])).at(0)
    return next(word.quantity for word in words.split(text) if word.quantity)


SUMS = [
    ("500 g", "multiply", "$3/kg", "$1.50"),
    ("$8 per lb", "multiply", "8 ounces", "$4.00"),
    ("Price per kg ($): 3", "multiply", "Weight (g): 500", "$1.50"),
    ("Price per 100g: $2", "multiply", "1 kg", "$20.00"),
    ("Rate ($/hr): 20", "multiply", "90 minutes", "$30.00"),
    ("$15/month", "multiply", "2 years", "$360.00"),
    ("Monthly fee: $15", "multiply", "2 years", "$360.00"),
    ("3 pounds", "multiply", "$2", "$6.00"),
    ("two dozen eggs", "multiply", "50 cents", "$12.00"),
    ("two dozen eggs", "multiply", "$4 a dozen", "$8.00"),
    ("60 mph", "multiply", "30 minutes", "30 miles"),
    ("60 W", "multiply", "5 hours", "300 Wh"),
    ("3 m", "multiply", "50 cm", "1.5 m²"),
    ("3 kg", "multiply", "2 km", "6"),
    ("Hours: 5", "multiply", "Wage: 20", "100"),
    ("Sales ($M): 5", "multiply", "10%", "$0.50 million"),
    ("$6", "divide", "$3/kg", "2 kg"),
    ("3 kg", "divide", "500 g", "6"),
    ("120 km", "divide", "2 hours", "60 km per hour"),
    ("Sales ($M): 6", "divide", "Staff (thousands): 2", "$3,000.00"),
    ("2 kg", "add", "500 g", "2.5 kg"),
    ("Sales (thousands): 20", "add", "5", "25 thousand"),
    ("Sales ($000): 20", "subtract", "$500", "$19.50 thousand"),
    ("1 mile", "gap", "7920 feet", "0.5 miles"),
    ("50 °F", "gap", "20°C", "18 °F"),
    ("500 g", "growth", "2 kg", "300%"),
    ("500 MB", "percent", "2 GB", "25%"),
    ("$7", "whole_times", "$2", "3"),
    ("11:00 PM", "subtract", "11:30 PM", "23 hours and 30 minutes"),
    ("2024-03-01", "subtract", "2024-02-01", "29 days"),
    ("2024-03-01", "add", "2 weeks", "2024-03-15"),
]


@pytest.mark.parametrize(("a", "name", "b", "shown"), SUMS)
def test_arithmetic_carries_units_on_one_value_and_on_a_line(a, name, b, shown):
    function, a, b = getattr(quantities, name), amount(a), amount(b)
    assert function(a, b).shown == shown
    for other in (b, Numbers.of([b, b])):
        line = Numbers.of([a, None]).combined(function, other)
        assert (line.at(0).shown, line.at(1)) == (shown, None)


@pytest.mark.parametrize(
    ("a", "name", "b", "cause"),
    [
        ("2 liters", "multiply", "$3/kg", "per kg does not apply to L"),
        ("500 g", "multiply", "$3", "how many grams"),
        ("$5", "add", "€3", r"€ and \$|\$ and €"),
        ("£5", "divide", "€3", "currencies"),
        ("5 kg", "subtract", "2 km", "different things"),
    ],
)
def test_what_does_not_convert_has_no_value(a, name, b, cause):
    function, a, b = getattr(quantities, name), amount(a), amount(b)
    with pytest.raises(NoValue, match=cause):
        function(a, b)
    with pytest.raises(NoValue, match=cause):
        Numbers.of([a]).combined(function, b).at(0)


@pytest.mark.parametrize(
    ("limit", "cell", "value"),
    [
        ("86°F", "Temp (°C): 20", 30),
        ("1 inch", "Rain (mm): 3", Fraction("25.4")),
        ("1 acre", "Area (sq ft): 9", 43_560),
        ("1 gallon", "Tank (liters): 9", Fraction("3.785411784")),
        ("1 kWh", "Energy (kJ): 9", 3600),
        ("100 mph", "Speed (km/h): 9", Fraction("160.9344")),
        ("$1 per pound", "Price: $2/oz", Fraction(1, 16)),
        ("5 hours", "Hours per week: 9", 5),
        ("2,000", "Visitors (thousands): 9", 2),
        ("$3 million", "Sales ($'000): 9", 3000),
        ("3 minutes", "Length: 3:45", 3),
        ("3:30", "Length: 3:45", Fraction(7, 2)),
        ("2:10", "Result: 2:12:59", 130),
        ("5 pens", "Weight (kg): 9", 5),
    ],
)
def test_a_limit_takes_its_columns_unit(limit, cell, value):
    assert amount(limit).as_kind_of(amount(cell)) == value


@pytest.mark.parametrize(
    ("text", "asked", "shown"),
    [
        ("2 kg", "grams", "2000 g"),
        ("212°F", "°C", "100 °C"),
        ("1 h 30 min", "hours", "1.5 hours"),
        ("10 m/s", "km/h", "36 km per hour"),
        ("Sales ($M): 1.5", "dollars", "$1,500,000.00"),
        ("Sales ($000): 2500", "millions", "$2.50 million"),
        ("5 pens", "grams", None),
        ("5 kg", "hours", None),
        ("€5", "dollars", None),
    ],
)
def test_the_unit_that_is_asked_for(text, asked, shown):
    result = quantities.in_unit(amount(text), units.named(words.split(f"in {asked}?"), 1))
    assert (result and result.shown) == shown


def test_a_difference_of_temperatures_converts_without_the_offset():
    rise = quantities.subtract(amount("30°C"), amount("20°C"))
    assert quantities.in_unit(rise, "degF").shown == "18 °F"


def test_a_line_is_unknown_where_it_is_divided_by_zero():
    old, new = (
        Numbers.of([Quantity(Fraction(n), MONEY, "$") for n in ns]) for ns in ((0, 2), (1, 3))
    )
    growth = old.combined(quantities.growth, new)
    assert (growth.at(0), growth.at(1).shown) == (None, "50%")


def test_every_unit_is_one_that_pint_converts():
    for name, unit in units.KNOWN.items():
        first = next(other for other in units.KNOWN if units.measure(other) == unit.measure)
        assert units.conversion(name, first)[0] * units.conversion(first, name)[0] == 1


def test_ordinary_questions_do_not_load_pint():
    program = """if True:
        import sys
        from tabmath.tables import cells, quantities
        for a, b in (("3 pens", "4 points"), ("2 kg", "$3/kg"), ("2 hours", "5 minutes")):
            quantities.multiply(cells.parse(a), cells.parse(b))
        quantities.add(cells.parse("2 hours"), cells.parse("5 minutes"))
        sys.exit("pint" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)
