"""What a user installs, in a fresh environment outside the checkout. It is the last commit's."""

import json
import re
import sys
import zipfile

import environments
import pytest
from environments import CHECKOUT, UV

pytestmark = pytest.mark.slow
_BY_NAME = """
import os
from tabmath import lbf
from tabmath.commands import cli

print(lbf.Solver.load("english").solve("Ann has 12 pens and loses 5. How many are left?")[0].answer)
named = cli.parse(cli.module_of("train-lbf"), ["--flagfile=lbf_tables"]).more_tuning
print(all(map(os.path.isfile, named)))
try:
    cli.run("solve", ["--question=一本书有240页，已经看了35%，还剩多少页？"])
except SystemExit as error:
    print("Chinese" in error.code)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("user")


@pytest.fixture(scope="module")
def run(home):
    return environments.create(home, sys.executable)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job_runs_with_no_pytorch_or_tensorflow(run, home, server, tiny_bert, source):
    package = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run("git", "clone", CHECKOUT, "clone")
        run(*UV, "build", "--wheel", "clone")
        (package,) = home.glob("clone/dist/*.whl")
    run(*UV, "pip", "install", "--python=venv", "--reinstall-package=tabmath", package)
    installed = {each["name"] for each in json.loads(run("pip", "list", "--format=json"))}
    assert "jax" in installed and not {"torch", "tensorflow"} & installed

    flags = [f"--base_url={server.url}", "--engine=simulated", f"--model_config={tiny_bert}"]
    flags += ["--max_calls=30", "--test_number=5", f"--label={source}", "--cache_dir=cache"]
    assert "Selector" in run("tabmath", "train-promptpg", *flags)
    assert (home / "runs" / source / "report.html").exists()

    (home / "mine.py").write_text("def reward(problem, reply): return 0.25")
    flags += [f"--data_file={CHECKOUT}/experiments/tickets/train.csv", f"--label={source}-tickets"]
    flags += ["--columns=question=body,answer=queue", "--system_prompt=Route it.", "--tensorboard"]
    flags += ["--reward=mine.py:reward", '--extra_body={"reasoning_effort": "low"}']
    assert "0.250 to 0.250" in run("tabmath", "train-promptpg", *flags)
    assert server.requests[-1].body["reasoning_effort"] == "low"

    (home / "prices.csv").write_text("Item,Price\nPen,$1.20\nMop,$12.25\nTape,$2\n")
    printed = run("tabmath", "solve", "--table=prices.csv", "--question=What do 3 pens cost?")
    assert printed.startswith("Answer: $3.60")


def test_the_wheel_has_the_flagfiles_and_the_solvers_that_may_be_passed_on(run, home):
    run("git", "clone", CHECKOUT, "built")
    run(*UV, "build", "built")  # By way of the source distribution.
    (wheel,) = home.glob("built/dist/*.whl")
    held = {n.removeprefix("tabmath/") for n in zipfile.ZipFile(wheel).namelist()}
    patterns = ("configs/*", "checkpoints/tables/*", "checkpoints/english*/*")
    for path in (p for pattern in patterns for p in home.glob(f"built/experiments/{pattern}")):
        assert path.relative_to(home / "built").as_posix() in held
    assert not [name for name in held if re.search("checkpoints/(tabmwp|math23k)|test.jsonl", name)]

    run(*UV, "pip", "install", "--python=venv", "--reinstall-package=tabmath", wheel)
    assert run("python", "-c", _BY_NAME).split() == ["7", "True", "True"]
