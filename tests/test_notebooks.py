"""The notebooks, as in Colab: on Python 3.13, installed over the versions that it comes with."""

import json
import os

import environments
import pytest
from environments import CHECKOUT, UV

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("colab")


@pytest.fixture(scope="module")
def run(home):
    run = environments.create(home, os.environ.get("TABMATH_COLAB_PYTHON", "3.13"))
    run(*UV, "pip", "install", "--python=venv", "-r", CHECKOUT / "tests/colab.txt")
    run(*UV, "pip", "install", "--python=venv", "ipykernel", "nbclient")
    return run


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        *(("promptpg", "Monday | 12"), ("lbf", "Buffer"), ("tables", "$2.90")),
        *(("own_loop", "<svg"), ("own_task", "[user] Ticket, by chat: My parcel")),
    ],
)
def test_notebooks(run, home, name, shown):
    text = (CHECKOUT / "experiments/notebooks" / f"{name}.ipynb").read_text("utf-8")
    text = text.replace("../..", CHECKOUT.as_uri()).replace("SMALL = False", "SMALL = True")
    path = home / f"{name}.ipynb"
    path.write_text(text, "utf-8")
    run("jupyter", "execute", "--inplace", path)
    cells = json.loads(path.read_bytes())["cells"]
    assert shown in json.dumps([cell.get("outputs") for cell in cells])
