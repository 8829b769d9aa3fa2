import functools
import http.server
import os
import threading
from pathlib import Path

import hypothesis
import jax
import published_forms
import pytest
import tiny_models
from fake_server import FakeServer

from tabmath import data
from tabmath.llm import server as server_module
from tabmath.networks import hub

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
hub.limit_timeout()  # For the references, which transformers downloads itself.


@pytest.fixture(autouse=True)
def private_environment(monkeypatch, tmp_path):
    """No test sees the user's key or touches the user's cache."""
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user_cache")


@pytest.fixture(scope="session", autouse=True)
def one_compilation_cache(tmp_path_factory):
    """Or the first command to run would choose the place for all."""
    jax.config.update("jax_compilation_cache_dir", str(tmp_path_factory.mktemp("compiled")))


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("TABMATH_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data sets, in ../shared or in $TABMATH_SHARED")
    return folder


@pytest.fixture(scope="session")
def torch():
    return pytest.importorskip("torch", reason="compares with PyTorch, which is not installed")


@pytest.fixture(scope="session")
def sample():
    return data.load("sample", "train")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny_models.write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    return tiny_models.write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(server_module, "FIRST_WAIT", 0.002)
    with FakeServer() as running:
        yield running


@pytest.fixture
def served(tmp_path):
    """The address of a server for the files in `tmp_path`."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def tiny_seq2seq(sample, tmp_path_factory):
    """Folders, by the model whose form they have."""
    writers = {"unifiedqa": published_forms.write_unifiedqa, "tapex": published_forms.write_tapex}
    return {name: write(tmp_path_factory.mktemp(name), sample) for name, write in writers.items()}
