"""Stands in for Groq at the HTTP boundary; the client that calls it is the real one."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


def reply(positive="eyes glancing sideways", weight=0.9):
    cues = {
        "positive": [{"text": positive, "weight": weight, "rationale": "Avoids the gaze."}],
        "negative": [{"text": "an angry glare", "weight": 0.5, "rationale": "Defiant."}],
    }
    return completion(json.dumps(cues))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        server.may_answer.wait(120)
        content = server.body if isinstance(server.body, str) else json.dumps(server.body)
        is_limited = len(server.requests) in server.limited
        with suppress(OSError):
            self.send_response(429 if is_limited else server.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()
            self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler=Handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.requests, server.status, server.body = [], 200, reply()
        # The numbers of the requests that meet a rate limit, from 1.
        server.limited, server.retry_after = (), "3600"
        server.may_answer = threading.Event()
        server.may_answer.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
