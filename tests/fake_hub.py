"""A simulated Hugging Face hub on loopback, whose one model cannot be had."""

import http.server
import json
import threading

_COMMIT = "a" * 40


class FakeHub(http.server.ThreadingHTTPServer):
    """Its `fault` is gated, or cut for a file that breaks off."""

    def __init__(self, fault):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fault, self.url = fault, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = 200, {"ETag": "e", "X-Repo-Commit": _COMMIT}, ""
        if "/tree/" in self.path:
            body = json.dumps([{"type": "file", "path": "config.json", "size": 99, "oid": "e"}])
        elif self.path.startswith("/api/"):
            body = json.dumps({"id": "made/up", "sha": _COMMIT})
        elif self.server.fault == "gated":
            status, headers = 401, {"X-Error-Code": "GatedRepo"}
        else:
            headers["Content-Length"] = "99"
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
