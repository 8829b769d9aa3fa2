import pytest

from tabmath import Problem, lbf
from tabmath.domains.arithmetic import reader, search, simplicity

CONSTANTS = ["1", "2?", "3?", "4?", "5?", "7?", "12?", "60?", "100?", "3.14?", "0.25?", "0.1?"]


def read(question, answer="0", constants=CONSTANTS):
    return lbf.Example.read(Problem(question, answer), constants)


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("twenty-five cost $1,200.50, and 1.5 million", "25 1200.5 1500000"),
        ("A 5-minute walk at 2:30 pm, and 10% more at 7:00", "5 2 30 10% 7"),
        ("three times as many in half an hour, and 2 dozen", "3 1/2 2 12"),
        ("Twice that is tripled, halved, and then double the rest", "2 3 1/2 2"),
        ("A third of them and two-thirds of us ate a quarter of it", "1/3 2/3 1/4"),
        ("A third friend pays a quarter for a double room and 4 dozens", "4 12"),
        ("Fifty percent of 2 and a half, or two and a half per cent", "50% 5/2 2.5%"),
        ("It has 36 eggs in 2 rows. How many dozen is that?", "36 2 12"),
        ("75的(1/3)-15个，行50千米.7小时，每Kg4.5元", "75 1/3 15 50 7 4.5"),
    ],
)
def test_a_thorough_reading_has_the_implied_numbers(question, numbers):
    assert [slot.text for slot in reader.read(question, thorough=True).slots] == numbers.split()


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("On the 3rd day two boys sold half of 40 pies and 1/6th of 18", "1/2 40 1/6 18"),
        ("2003年5月，6（2）班第3天种了40棵，3年后有52棵", "40 3 52"),
    ],
)
def test_dates_and_ordinals_are_asides(question, needed):
    slots = reader.read(question, thorough=True).slots
    assert [slot.text for slot in slots if not slot.aside] == needed.split()


@pytest.mark.parametrize(
    ("question", "answer", "first"),
    [
        ("Jo reads 45 minutes a day. How many hours in 8 days?", "6", "45 * 8 / 60"),
        ("A hen lays 13 eggs a day. How many in 11 weeks?", "1001", "7 * 13 * 11"),
        ("A rope is 19 feet and 5 inches long. How many inches?", "233", "12 * 19 + 5"),
        ("How many dollars are 37 quarters and 23 dimes?", "11.55", "0.25 * 37 + 0.1 * 23"),
        ("Al has 46 pens, and Bo half as many. How many in all?", "69", "46 * (1 + (1/2))"),
        ("Al has 17. Bo has triple that, less 8. How many has Bo?", "43", "17 * 3 - 8"),
        ("She sold 17 of 68 pies. What percent is that?", "25", "100 * 17 / 68"),
        (
            "Al buys 13 pens at $7 and 19 pads at $11, and pays $500 and a $23 coupon. The change?",
            "223",
            "500 + 23 - (13 * 7 + 19 * 11)",
        ),
        ("一个圆的半径是13米，周长是多少米？", "81.64", "2 * 3.14 * 13"),
    ],
)
def test_the_true_function_comes_first(question, answer, first):
    example = read(question, answer)
    assert example.text(lbf.simplest_trees(example)[0]) == first


def test_a_constant_is_not_tried_without_its_cue():
    assert not lbf.simplest_trees(read("Jo has 1013 pens. How many?", "60780"))
    assert lbf.simplest_trees(read("Jo has 1013 hours. How many minutes?", "60780"))
    assert lbf.simplest_trees(read("Jo has 1013 pens. How many?", "60780", ["60"]))


def test_a_percentage_is_not_added_to_a_count():
    example = read("Of 4 pies, 50% are sold, and 2.5 are baked. How many are there?", "4.5")
    assert "+ 50%" not in example.text(lbf.simplest_trees(example)[0])


def test_plain_constants_keep_their_reading_and_prices():
    example = read("On the 3rd day Al doubled 2 dozen in 60 minutes", constants=["1", "60", "100"])
    assert [slot.text for slot in example.reading.slots] == ["3", "2", "12", "60"]
    constants = [(0, 0.5, 0.5), (0, 20, 20), (0, 1.5, 1.5)]
    numbers = [(5, 0, 2), (5, 0, 2), (1.5, 0, 2), (0, 0, 0.5)]
    assert simplicity.prices(example) == constants + numbers


def test_a_gold_tree_uses_the_questions_number_again_and_not_a_cued_constant():
    example = lbf.Example.read(Problem("20 less 4", "12", equation="20-4-4"), ["4?"])
    assert example.gold_tree == (1, 1, 6, 7, 7)


def test_the_cache_tells_apart_like_numbers_with_other_cues(tmp_path):
    examples = [read(f"{words} 1013?", "60780") for words in ("Minutes in hours", "Pens in bags")]
    assert list(map(bool, search.search_all(examples, cache_dir=tmp_path))) == [True, False]


def test_a_constant_that_nothing_cues_is_refused():
    with pytest.raises(ValueError, match=r"No words cue the constant '17\?'"):
        read("1 and 2", constants=["17?"])
