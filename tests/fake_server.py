"""A simulated OpenAI-compatible server on loopback."""

import contextlib
import http.server
import itertools
import json
import operator
import threading
import time
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        """Chat turns are put back into one text, in the paper's layout."""
        if "messages" not in self.body:
            return self.body["prompt"]
        first, *others = (message["content"] for message in self.body["messages"])
        joints = itertools.cycle(["\nAnswer: ", "\n\n"])
        text = first + "".join(map(operator.add, joints, others))
        return f"{text}\nAnswer:" if others else text


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: dict = {}
    drips: int = 0  # Spaces that come first, one every 50 ms.


RESET = Response(None, 0)


def say(text, finish_reason="stop", **message):
    choice = {"message": {"content": text, **message}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}})


def fail(status, message="It failed.", headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


class FakeServer(http.server.ThreadingHTTPServer):
    """Plays the responses in `script` first, and then whatever `respond` returns."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script = [], []
        self.respond = lambda request: say(f"echo {request.prompt}")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that time out or are killed drop their connections; that is expected."""


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body, time.monotonic())
        self.server.requests.append(request)
        response = None
        with contextlib.suppress(IndexError):
            response = self.server.script.pop(0)
        response = response or self.server.respond(request)
        if response is RESET:
            self.close_connection = True
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        length = response.drips + len(text.encode())
        self.send_response(response.status)
        for name, value in {**response.headers, "Content-Length": length}.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(response.drips):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
