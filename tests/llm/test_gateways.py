"""More fields, more headers, and Azure's version."""

import pytest
from fake_server import fail, say

from tabmath import llm

SECRET = "tok-93f1c07a55"


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", f"Token {SECRET}")
    monkeypatch.setenv("TEAM_NAME", "engineering")

    def ask(prompt="Hi", url=server.url, header_env=None, api_key_env=None, **settings):
        options = {"header_env": header_env, "api_key_env": api_key_env, "cache_dir": tmp_path}
        with llm.Client(llm.ModelSettings("m", url, **settings), **options) as client:
            return client.complete([prompt])[0]

    return ask


def test_extra_fields_are_sent_and_cached_apart(ask, server):
    for extra_body in (None, {}, {"reasoning_effort": "low"}, {"reasoning_effort": "low"}):
        ask(extra_body=extra_body)
    assert [r.body.get("reasoning_effort") for r in server.requests] == [None, "low"]


def test_a_refused_extra_field_stops_the_run(ask, server):
    server.script = [fail(400, "Unknown parameter.", param="top_k")]
    with pytest.raises(llm.ServerError, match="refuses top_k, which --extra_body gives"):
        ask(extra_body={"top_k": 5})


@pytest.mark.parametrize(
    ("extra_body", "cause"),
    [
        ({"stream": True}, "may not hold stream"),
        ({"max_completion_tokens": 9}, "give --max_tokens"),
        ({"sources": [{"api_key": SECRET}]}, "api_key seems to be a secret"),
        ([1], "must be a JSON object"),
    ],
)
def test_extra_fields_that_cannot_work(ask, extra_body, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        ask(extra_body=extra_body)
    assert SECRET not in str(raised.value)


def test_headers_come_from_the_environment_and_are_stored_nowhere(ask, server, tmp_path):
    headers = {"X-Token": "TEAM_TOKEN", "X-Team": "TEAM_NAME"}
    server.script = [say(f"engineering, says {SECRET}"), fail(400, f"Bad: {SECRET}")]
    assert ask(header_env=headers).text == "engineering, says [key]"
    assert ask("Again", header_env=headers).error == "HTTP 400: Bad: [key]"
    assert server.requests[0].headers["X-Token"] == f"Token {SECRET}"
    assert not any(SECRET.encode() in path.read_bytes() for path in tmp_path.iterdir())
    with pytest.raises(ValueError, match="No environment variable of that name is set. --header"):
        ask(header_env={"X-Token": SECRET})


def test_azures_version_in_either_place(ask, server, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", SECRET)
    url = f"{server.url}/deployments/mine"
    ask(url=url, api_version="2024-10-21", api_key_env="AZURE_KEY")
    ask(url=f"{url}/chat/completions?api-version=2024-10-21")  # The same server, so it is cached.
    (request,) = server.requests
    assert request.path == "/v1/deployments/mine/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == SECRET
    with pytest.raises(ValueError, match="query other than api-version"):
        ask(url=f"{url}?api-version=1&key={SECRET}")
