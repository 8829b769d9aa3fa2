import numpy as np
import pytest
import scipy.stats

from tabmath.reports import breakdown, case_study, page

ROWS = {
    "1": {"ques_type": "free_text", "ans_type": "integer_number", "grade": 6, "true_false": True},
    "2": {"ques_type": "free_text", "ans_type": "decimal_number", "grade": 7, "true_false": False},
    "3": {"ques_type": "multi_choice", "ans_type": "boolean_text", "grade": 8, "true_false": True},
    "4": {"true_false": False},
}


def test_groups():
    assert breakdown.accuracies(ROWS) == {
        **{"FREE": 50, "MC": 100, "INT": 100, "DEC": 0, "EXTR": None, "BOOL": 100, "OTH": None},
        **{"1-6": 100, "7-8": 50, "All": 50},
    }


@pytest.mark.parametrize(("correct", "count"), [(0, 1), (7, 50), (500, 500), (620, 1000)])
def test_interval_matches_scipy(correct, count):
    low, high = scipy.stats.binomtest(correct, count).proportion_ci(method="wilson")
    assert breakdown.interval(correct, count) == pytest.approx((100 * low, 100 * high), abs=1e-4)


def test_text_stays_text_in_the_page():
    markup = "<script>alert(1)</script>"
    texts = ["question", "table", "table_title", "answer", "prediction", "prompt", "output"]
    lists = dict.fromkeys(["choices", "shot_pids", "shot_questions"], [markup])
    row = dict.fromkeys(texts, markup) | lists | {"true_false": True}
    html = page.render(
        "replies.html",
        title=markup,
        notes=[markup],
        table=[[markup], [markup]],
        flags=markup,
        **case_study.details({markup: {markup: row}}),
    )
    assert html.count("<script>") == 1 and html.count("&lt;script&gt;") > 15  # One is the page's.


def test_problems_of_different_files_are_not_paired():
    runs = {name: {"1": {"answer": name, "true_false": True}} for name in "ab"}
    assert not breakdown.differences(runs) and case_study.details(runs)["names"] == ["a"]


@pytest.mark.parametrize(("gain", "loss"), [(0.02, 0.02), (0.1, 0.05), (0.3, 0.1)])
def test_the_paired_interval_covers_the_true_difference(gain, loss):
    counts = np.random.default_rng(0).multinomial(200, [gain, loss, 1 - gain - loss], 4000)
    intervals = (breakdown.paired_interval(gained, lost, 200) for gained, lost, _ in counts)
    assert 0.935 < np.mean([low <= 100 * (gain - loss) <= high for low, high in intervals]) < 0.975


def test_a_long_case_study_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(case_study, "_MOST_CASES", 3)
    html = page.render("replies.html", table=[[]], **case_study.details({"Ours": ROWS}))
    assert html.count('class="case"') == 3 and "the other 1 too" in html
