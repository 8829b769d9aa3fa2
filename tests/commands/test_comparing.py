"""`sweep`, likelihoods, and the case study in a real browser."""

import csv
import json
import os
import shutil
import statistics
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.stats
from command_line import error_of
from fake_server import Response, say
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tabmath import data
from tabmath.commands import cli
from tabmath.reports import sheets, sweeps

HOSTILE = '</pre></script><img src=x onerror="document.title=1">'


@pytest.fixture
def flags(server, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.respond = lambda r: say(
        f"{HOSTILE} The answer is ({'AB'[zlib.crc32(r.prompt.encode()) % 2]})."
    )
    model = [f"--base_url={server.url}", "--engine=simulated", f"--model_config={tiny_bert}"]
    return [*model, "--dataset=sample", "--cand_number=12", "--test_number=20", "--label=a"]


def read(path):
    return json.loads(Path("runs", path).read_text())


@pytest.mark.slow
def test_a_sweep_and_its_repeat_from_its_own_flags(flags, server):
    grid = ["--grid=train_number=6,9", "--seeds=3,4", "--epochs=1", "--strategy=random"]
    cli.run("sweep", [*flags, *grid])
    lines = list(csv.DictReader(Path("runs/a/sweep.csv").read_text().splitlines()))
    assert [(line[""], line["train_number"]) for line in lines] == [
        (name, number) for number in "69" for name in ("Selector", "Random", "Zero-shot")
    ]
    runs = [read(f"a/train_number=9_seed={seed}/results.json") for seed in (3, 4)]
    assert [(run["args"]["seed"], run["args"]["train_number"]) for run in runs] == [(3, 9), (4, 9)]
    assert float(lines[3]["Mean"]) == statistics.mean(run["acc"] for run in runs)
    assert lines[3]["Deviation"] == f"{statistics.stdev(run['acc'] for run in runs):.2f}"
    assert "train_number" in Path("runs/a/accuracy.svg").read_text()
    calls = len(server.requests)
    cli.run("sweep", ["--flagfile=runs/a/flags.cfg", "--label=b"])
    assert Path("runs/b/sweep.csv").read_text() == Path("runs/a/sweep.csv").read_text()
    assert len(server.requests) == calls
    cli.run("sweep", ["--flagfile=runs/a/flags.cfg", "--grid=train_number=6,9,12"])
    assert len(Path("runs/a/sweep.csv").read_text().splitlines()) == 10


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("--grid=lr=0.1,fast", "fast"),
        ("--grid=epoch=1,2", "epochs"),
        ("--grid=lr", "as in"),
        ("--grid=seed=1,2", "--seeds"),
        ("--seeds=1,x", "seed"),
    ],
)
def test_a_sweep_names_mistakes_before_any_run(flags, server, wrong, cause):
    assert cause in error_of("sweep", *flags, wrong)
    assert not server.requests and not Path("runs").exists()


def test_one_seeds_interval_is_a_paired_t_tests():
    verdicts = np.random.default_rng(0).integers(0, 2, (2, 50))
    runs = [{"1": {str(i): {"true_false": bool(v)} for i, v in enumerate(row)}} for row in verdicts]
    expected = scipy.stats.ttest_rel(*100 * verdicts).confidence_interval()
    assert sweeps.difference(*runs)[1:] == pytest.approx(expected)


def test_text_stays_text_in_a_spreadsheet():
    text = sheets.as_csv([["=1+1", "@x", "-2.5", "+3", "-a", "a,b"]])
    assert next(csv.reader([text])) == ["'=1+1", "'@x", "-2.5", "+3", "'-a", "a,b"]


def echo(request):
    """A token for each character, after a special one. Digits cost a nat, and the rest none."""
    text = f"{request.prompt}9"
    values = [None, *(-float(character.isdigit()) for character in text[1:])]
    listed = {"text_offset": list(range(17, 17 + len(text))), "token_logprobs": values}
    return Response({"choices": [{"text": text, "logprobs": listed}]})


def test_likelihoods_from_a_server(flags, server):
    scored = [*flags, "--likelihood", "--strategy=random,most_cells", "--prompt_format=TQ-A"]
    assert "--api=completions" in error_of("evaluate", *scored)
    assert "does not echo" in error_of("evaluate", *scored, "--api=completions")
    server.respond = echo
    cli.run("evaluate", [*scored, "--api=completions"])
    for problem in data.load("sample", "test")[:20]:
        ending = f" The answer is {problem.answer}."
        found = read("a/likelihoods.json")["log_likelihoods"]["Random"][problem.pid]
        assert found == pytest.approx(-sum(map(str.isdigit, ending)) / len(ending))


@pytest.mark.slow
def test_the_likelihood_as_a_reward(flags, tiny_llama, capsys):
    small = ["--train_number=6", "--epochs=1", "--max_tokens=2", "--test_number=2", "--strategy="]
    cli.run("train_promptpg", [*flags[2:], f"--engine={tiny_llama}", "--reward=likelihood", *small])
    assert "the mean reward on 4 held-out problems went from -" in capsys.readouterr().out
    assert read("a/metrics.jsonl")["reward"] < -1


@pytest.fixture
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    quiet = ("background-networking", "component-update", "gpu", "quic", "sync")
    for argument in ("--headless", "--no-first-run", *(f"--disable-{name}" for name in quiet)):
        options.add_argument(argument)
    if os.geteuid() == 0:  # Chromium will not start as root otherwise.
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.mark.slow
def test_the_case_study_in_a_browser(flags, browser):
    cli.run("train_promptpg", [*flags, "--train_number=6", "--epochs=1"])
    ours, random = (read(f"a/results{name}.json")["results"] for name in ("", "_random"))
    browser.get(Path("runs/a/report.html").absolute().as_uri())

    def shown():
        summaries = browser.find_elements(By.CSS_SELECTOR, ".case:not([hidden]) > summary")
        return [each.text.split(":")[0].split()[-1] for each in summaries]

    assert shown() == list(ours)
    Select(browser.find_element(By.ID, "group")).select_by_visible_text("MC")
    assert shown() == [pid for pid, row in ours.items() if row["choices"]]
    Select(browser.find_elements(By.CLASS_NAME, "verdict")[2]).select_by_visible_text("wrong")
    wrong = [pid for pid, row in random.items() if row["choices"] and not row["true_false"]]
    assert shown() == wrong and browser.find_element(By.ID, "shown").text.startswith(
        f"{len(wrong)} "
    )
    browser.find_element(By.ID, "words").send_keys(wrong[0].upper())
    assert shown() == wrong[:1]

    case, row = browser.find_element(By.CSS_SELECTOR, ".case:not([hidden])"), ours[wrong[0]]
    case.click()
    cells = [cell.text for cell in case.find_elements(By.TAG_NAME, "td")]
    assert cells == row["table"].replace("\n", " | ").split(" | ")
    assert all(text in case.text for text in (row["output"], *row["shot_questions"]))
    assert "Random 20 140 60" in browser.find_element(By.ID, "costs").text
    (curves,) = browser.find_elements(By.TAG_NAME, "img")  # And none from a reply.
    assert curves.get_property("naturalWidth") > 0 and "simulated" in browser.title
    assert not browser.execute_script("return performance.getEntriesByType('resource')")
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
