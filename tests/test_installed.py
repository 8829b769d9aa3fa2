"""What a user installs, in a fresh environment outside the checkout. It is the last commit's."""

import json
import sys

import environments
import pytest
from environments import CHECKOUT, UV

pytestmark = pytest.mark.slow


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
