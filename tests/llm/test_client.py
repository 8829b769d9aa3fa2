import asyncio
import email.utils
import itertools
import random
import socket
import threading
import time

import httpx
import pytest
from fake_server import RESET, Response, fail, say

from tabmath import llm
from tabmath.llm import keys
from tabmath.llm import server as server_module

KEY = "sk-made-up-for-tests-0123456789"


def client_of(server, *, options=None, **settings):
    settings = llm.ModelSettings(**{"engine": "m", "base_url": server.url} | settings)
    return llm.Client(settings, **options or {})


def ask(server, prompts=("p",), **settings):
    with client_of(server, **settings) as client:
        return client.complete(prompts)


def test_chat_is_the_default_and_runs_past_line_breaks(server):
    server.script = [say("one\ntwo")]
    assert ask(server) == [llm.Reply("one\ntwo", False, 7, 3)]
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    messages = [{"role": "user", "content": "p"}]
    assert request.body == {"model": "m", "messages": messages, "temperature": 0, "max_tokens": 512}


def test_completions_by_flag_with_the_stop_applied_here_too(server):
    server.script = [Response({"choices": [{"text": " one\ntwo", "finish_reason": "length"}]})]
    assert ask(server, api="completions") == [llm.Reply("one")]
    assert (server.requests[0].path, server.requests[0].body["stop"]) == ("/v1/completions", ["\n"])


def test_refused_parameters_are_changed_once_and_logged(server, caplog):
    def respond(request):
        for name in ("max_tokens", "temperature", "stop"):
            if name in request.body:
                return fail(400, "Unsupported parameter.", param=name)
        return say("fine")

    server.respond = respond
    with client_of(server, api="completions") as client:
        assert {reply.text for reply in client.complete(list("abcdef"))} == {"fine"}
        before = len(server.requests)
        client.complete(["g"])
    assert [r.body for r in server.requests[before:]] == [
        {"model": "m", "prompt": "g", "max_completion_tokens": 512}
    ]
    assert len([record for record in caplog.records if "refuses" in record.message]) == 3


def test_white_space_stop_refused_in_a_message(server):
    refusal = fail(400, "stop_sequences: each stop sequence must contain non-whitespace")
    server.script = [refusal, say("one\ntwo")]
    assert ask(server, api="completions")[0].text == "one"
    assert "stop" not in server.requests[1].body


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (say(None), ("", False)),
        (say(None, "length", reasoning_content="It is 5."), ("", True)),
        (say("6", reasoning="It is 5."), ("6", False)),
        (say([{"type": "thinking"}, {"type": "text", "text": "6"}]), ("6", False)),
        (say("3 + 4 =", "length"), ("3 + 4 =", True)),
    ],
)
def test_reasoning_and_cut_off_replies(server, response, reply):
    server.script = [response]
    (found,) = ask(server, max_tokens=512)
    assert (found.text, found.cut_off, found.error) == (*reply, None)


@pytest.mark.parametrize(
    "failure",
    [
        *(fail(status) for status in (408, 409, 429, 500, 502, 504)),
        fail(503, "Loading model"),
        fail(200, "Provider returned error", code=502),
        Response({"choices": [{"error": {"code": 429, "message": "Slow down."}}]}),
        Response("<html>Bad gateway</html>", 502),
        Response({"choices": []}),
        RESET,
    ],
)
def test_passing_failures_are_retried(server, failure):
    server.script = [failure] * 3
    assert ask(server)[0].text == "echo p" and len(server.requests) == 4


def test_time_out_is_retried(server):
    def respond(request):
        time.sleep(3 * (len(server.requests) == 1))
        return say("fine")

    server.respond = respond
    assert ask(server, options={"timeout": 1})[0].text == "fine" and len(server.requests) >= 2


def test_retries_are_bounded_and_a_failure_is_not_cached(server):
    server.script = [fail(500, "Out of order.")] * server_module.ATTEMPTS
    assert "Out of order." in ask(server)[0].error
    assert len(server.requests) == server_module.ATTEMPTS
    assert ask(server)[0].text == "echo p"


@pytest.mark.parametrize(
    "failure",
    [
        fail(400, "This model's maximum context length is 4096 tokens.", param="max_tokens"),
        fail(400, "the request exceeds the available context size, try increasing it"),
        fail(500, "input is too large to process. increase the physical batch size"),
    ],
)
def test_long_prompt_is_not_retried(server, failure):
    server.script = [failure]
    assert "too long, at 1,234 characters" in ask(server, ["x" * 1234])[0].error
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (fail(401), "key"),
        (fail(402), "credit"),
        (fail(200, code=402), "credit"),
        (fail(400, "Your credit balance is too low to access the API."), "credit has run out"),
        (fail(403), "may not"),
        (fail(404, "No model m."), "No model m"),
        (fail(429, code="insufficient_quota"), "quota"),
        (Response([{"error": {"code": 400, "message": "API key not valid."}}], 400), "key"),
    ],
)
def test_fatal_errors_stop_at_once_and_keep_finished_calls(server, failure, cause):
    server.script = [say("paid for"), failure]
    with client_of(server, options={"concurrency": 1}) as client:
        with pytest.raises(llm.ServerError, match=cause):
            client.complete(list("abcdef"))
        assert len(server.requests) == 2
        assert [reply.text for reply in client.complete(["a", "b"])] == ["paid for", "echo b"]


def test_a_server_that_always_fails_ends_the_run(server):
    server.respond = lambda request: fail(400, "Nonsense.")
    with pytest.raises(llm.ServerError, match="in a row.*Nonsense"):
        ask(server, [str(number) for number in range(500)])
    assert len(server.requests) < 100


def test_failures_add_up_over_small_batches(server):
    server.respond = lambda request: fail(400)
    with client_of(server) as client, pytest.raises(llm.ServerError, match="in a row"):
        for number in range(server_module.FAILURES_IN_A_ROW):
            client.complete([str(number)])


def test_a_server_that_goes_away_ends_the_run(server):
    server.script = [say("fine")._replace(headers={"Connection": "close"})]
    with client_of(server) as client:
        client.complete(["a"])
        server.__exit__()
        with pytest.raises(llm.ServerError, match="cannot be reached"):
            client.complete(["b"])


def test_a_web_page_is_given_up_on_early(server):
    server.respond = lambda request: Response("<html>Welcome</html>")
    assert "Welcome" in ask(server)[0].error and len(server.requests) < server_module.ATTEMPTS


def test_unreachable_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        client = llm.Client(llm.ModelSettings("m", url))
        with client, pytest.raises(llm.ServerError, match=f"{url} cannot be reached"):
            client.complete(["p"])


@pytest.mark.parametrize("way", ["milliseconds", "seconds", "date", "body"])
def test_waits_as_long_as_asked(server, way):
    date = email.utils.formatdate(time.time() + 3, usegmt=True)
    details = {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "0.3s"}]}
    responses = {
        "milliseconds": fail(429, headers={"retry-after-ms": 300}),
        "seconds": fail(429, headers={"Retry-After": 0.3}),
        "date": fail(503, headers={"Retry-After": date}),
        "body": Response([{"error": details}], 429),
    }
    server.script = [responses[way]]
    assert ask(server)[0].text == "echo p"
    assert server.requests[1].time - server.requests[0].time >= 0.3


def test_waits_are_capped(server, monkeypatch):
    monkeypatch.setattr(server_module, "LONGEST_WAIT", 0.01)
    server.script = [fail(429, headers={"Retry-After": 86400})]
    assert ask(server)[0].text == "echo p"


def test_identical_requests_are_sent_once_ever(server):
    async def overlap(client):
        return await asyncio.gather(client.acomplete(["a", "b", "a"]), client.acomplete(["b", "a"]))

    with client_of(server) as client:
        first, second = asyncio.run(overlap(client))
        assert (client.usage.calls, client.usage.reused, client.usage.prompt_tokens) == (2, 3, 14)
    assert [reply.text[-1] for reply in first + second] == list("ababa")
    assert ask(server, ["b", "a"]) == second and len(server.requests) == 2


def test_everything_that_affects_a_reply_is_in_its_key(server):
    changes = [
        *({}, {"engine": "n"}, {"api": "completions"}, {"base_url": f"{server.url}/other"}),
        *({"max_tokens": 9}, {"top_p": 0.5}, {"frequency_penalty": 1}, {"presence_penalty": 1}),
        *({"temperature": 1}, {"temperature": 1, "seed": 2}),
    ]
    for change in [*changes, *changes, {"seed": 2}]:
        ask(server, **change)
    assert len(server.requests) == len(changes)


def test_a_closing_slash_changes_neither_the_path_nor_the_key(server):
    assert ask(server, base_url=f"{server.url}/") == ask(server)
    assert [request.path for request in server.requests] == ["/v1/chat/completions"]


def test_blocking_call_works_inside_a_running_loop(server):
    async def notebook_cell():
        return ask(server)

    assert asyncio.run(notebook_cell())[0].text == "echo p"


def test_calls_in_flight_reach_the_limit_and_no_more(server):
    together, active, peak = threading.Barrier(4, timeout=20), set(), []

    def respond(request):
        active.add(request.prompt)
        together.wait()
        peak.append(len(active))
        together.wait()
        active.remove(request.prompt)
        return say("fine")

    server.respond = respond
    ask(server, list("abcdefghijkl"), options={"concurrency": 4})
    assert max(peak) == 4


def test_a_caller_that_gives_up_does_not_take_another_down(server):
    async def overlap(client):
        quitter = asyncio.create_task(client.acomplete(["a"]))
        stayer = asyncio.create_task(client.acomplete(["a"]))
        await asyncio.sleep(0.1)
        quitter.cancel()
        return await stayer

    server.respond = lambda request: time.sleep(0.3) or say("fine")
    with client_of(server) as client:
        assert asyncio.run(overlap(client))[0].text == "fine"


def test_openai_key_goes_elsewhere_only_when_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(server, ["a"])
    ask(server, ["b"], options={"api_key_env": "OPENAI_API_KEY"})
    assert [r.headers.get("Authorization") for r in server.requests] == [None, f"Bearer {KEY}"]
    assert keys.read_key(httpx.URL("https://api.openai.com/v1"), None) == KEY
    for lookalike in ("http://api.openai.com/v1", "https://api.openai.com.example/v1"):
        assert keys.read_key(httpx.URL(lookalike), None) is None


def test_an_echoed_key_is_neither_shown_nor_stored(server, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    server.script = [*[fail(500, KEY)] * 5, say(f"Your key is {KEY}"), fail(401, f"Bad key {KEY}")]
    with pytest.raises(llm.ServerError) as raised:
        ask(server, ["a", "b"], options={"api_key_env": "MY_KEY", "concurrency": 1})
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Your key is" in stored and KEY.encode() not in stored
    assert "retrying" in caplog.text and KEY not in f"{raised.value}{caplog.text}"


@pytest.mark.parametrize(
    ("url", "variable"),
    [(f"http://me:{KEY}@localhost", None), (f"http://localhost?k={KEY}", None), ("http://x", KEY)],
)
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(url, variable):
    with pytest.raises(ValueError, match="api_key_env") as raised:
        llm.Client(llm.ModelSettings("m", url), api_key_env=variable)
    assert KEY not in str(raised.value)


@pytest.mark.slow
def test_ten_thousand_calls_with_a_third_failing(server):
    failures = [
        *(fail(status) for status in (408, 500, 502, 503)),
        fail(429, headers={"retry-after-ms": 1}),
        Response({"error": {"code": 502, "message": "Upstream failed."}}),
        Response('{"choices": [{"mess'),
        RESET,
    ]
    prompts, tries, answered = [f"prompt {n}" for n in range(10_000)], {}, []

    def respond(request):
        prompt, attempt = request.prompt, next(tries.setdefault(request.prompt, itertools.count()))
        draw = random.Random(f"{prompt} {attempt}")
        if draw.random() < 1 / 3 and attempt < 6:
            return draw.choice(failures)
        answered.append(prompt)
        return say(f"to {prompt}")

    server.respond, counted = respond, []
    with client_of(server) as client:
        replies = client.complete(prompts, counted.append)
        assert [reply.text for reply in replies] == [f"to {prompt}" for prompt in prompts]
        assert client.usage.calls == sum(counted) == 10_000 == client.usage.reply_tokens / 3
    assert sorted(answered) == sorted(prompts) and 14_500 < len(server.requests) < 15_500
    assert ask(server, prompts) == replies and len(answered) == 10_000


@pytest.mark.parametrize("reason", ["abort", "error", "content_filter"])
def test_a_reply_that_the_server_ended_is_a_failed_call(server, reason):
    server.respond = lambda request: say("The answer is", reason)
    assert reason in ask(server)[0].error
    server.respond = lambda request: say("fine")
    assert ask(server)[0].text == "fine"


def test_a_flagged_prompt_fails_alone(server):
    server.script = [fail(403, "Your input was flagged.", metadata={"reasons": ["violence"]})]
    flagged, other = ask(server, ["a", "b"], options={"concurrency": 1})
    assert "flagged" in flagged.error and other.text == "echo b"


OUT_OF_TOKENS = [
    say(None, "length"),
    say("<think>Well", "length"),
    say("So", "length", reasoning_content="Well"),
    fail(400, "Could not finish the message because max_tokens or model output limit was reached."),
]


@pytest.mark.parametrize("out_of_tokens", OUT_OF_TOKENS)
def test_a_model_that_reasons_gets_room_by_default(server, out_of_tokens):
    server.respond = lambda r: say("5") if r.body["max_tokens"] > 3000 else out_of_tokens
    for _ in range(2):
        replies = ask(server, list("abcd"), options={"concurrency": 1})
        assert [reply.text for reply in replies] == ["5"] * 4 and len(server.requests) == 5
    (limited,) = ask(server, max_tokens=100)
    assert limited.cut_off and not limited.error and len(server.requests) == 6


@pytest.mark.parametrize(
    "refusal",
    [
        fail(400, "maximum context length is 5000"),
        fail(400, "max_tokens is too large: at most 5000"),
        fail(413, "Request too large: Limit 5000, Requested 16500"),
    ],
)
def test_room_to_reason_stays_within_the_models_limit(server, refusal):
    def respond(request):
        limit = request.body["max_tokens"]
        return refusal if limit > 5000 else say("5") if limit > 512 else say("", "length")

    server.respond = respond
    assert ask(server)[0].text == "5" and server.requests[-1].body["max_tokens"] == 4096


def test_the_time_out_is_for_the_whole_call(server, monkeypatch):
    monkeypatch.setattr(server_module, "_ATTEMPTS_AT_FIRST", 1)
    server.script = [say("late")._replace(drips=100)]
    assert "--timeout" in ask(server, options={"timeout": 0.3})[0].error


@pytest.mark.parametrize(
    ("words", "counted", "truncated"), [(900, 1200, 0), (900, 300, 1), (2100, 2048, 1)]
)
def test_a_truncated_prompt_is_noticed(server, caplog, words, counted, truncated):
    server.script = [Response(say("5").body | {"usage": {"prompt_tokens": counted}})]
    with client_of(server) as client:
        client.complete(["word " * words])
        assert client.usage.truncated == truncated == caplog.text.count("truncated")
