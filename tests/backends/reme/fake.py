"""A stand-in for ReMe, for the faults that the real one cannot be made to have."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ThreadingMixIn

HTML = "<html>Sign in to the hotel's network</html>"


def failure(words):
    return {"success": False, "answer": words, "metadata": {}}


class _Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True


class FakeReme:
    def __init__(self, port=0):
        self.requests = []
        # Text by path. Every note is a hit for every query.
        self.notes = {}
        # What the model was given: a repeated request is answered from its receipt.
        self.batches = {}
        # By job: a reply, or a function of the request that gives one, or None for the usual.
        self.faults = {}
        self._gates = []
        # Bound throughout, so that nobody else takes the port while connections are refused.
        self._place = self._bound(port)
        self.port = self._place.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._server = None

    def start(self, tls=None):
        self._server = _Server(None, _Handler, bind_and_activate=False)
        self._server.socket.close()
        self._server.socket, self._server.fake = self._bound(self.port), self
        self._server.server_activate()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()

    def close(self):
        for gate in self._gates:
            gate.set()
        self.stop()
        self._place.close()

    def hang(self, job):
        """Until the event that this returns is set."""
        self._gates.append(gate := threading.Event())
        self.faults[job] = lambda body: gate.wait() and None
        return gate

    def sent(self, job):
        return [body for name, body in self.requests if name == job]

    def said(self):
        return [message["content"] for batch in self.batches.values() for message in batch["messages"]]

    def answer(self, job, body):
        self.requests.append((job, body))
        fault = self.faults.get(job)
        fault = fault(body) if callable(fault) else fault
        if fault:
            return fault
        if job in ("read", "delete") and body["path"] not in self.notes:
            return failure("Error: not found")
        metadata = getattr(self, f"_{job}")(body) or {}
        return {"success": True, "answer": metadata.pop("answer", ""), "metadata": metadata}

    def _health_check(self, body):
        return {"health": {"version": "0.4.2.0", "healthy": True}}

    def _search(self, body):
        hits = [{"path": path, "text": text, "scores": {"score": 1.5}} for path, text in self.notes.items()]
        return {"results": hits[: body["limit"]]}

    def _auto_memory(self, body):
        if self.batches.setdefault(body["request_id"], body) != body:
            raise AssertionError("A request's id was used for other words.")
        path = f"daily/{body['date']}/{body['session_id']}.md"
        self.notes[path] = "A model's note."
        return {"path": path}

    def _daily_list(self, body):
        paths = [path for path in self.notes if path.startswith(f"daily/{body['date']}/")]
        return {"notes": [{"path": path, "session_id": path.rpartition("/")[2][:-3]} for path in paths]}

    def _daily_reindex(self, body):
        pass

    def _write(self, body):
        self.notes[body["path"]] = body["content"]

    def _read(self, body):
        return {"answer": f"---\nname: a note\n---\n{self.notes[body['path']]}"}

    def _delete(self, body):
        del self.notes[body["path"]]

    @staticmethod
    def _bound(port):
        place = socket.socket()
        place.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        place.bind(("127.0.0.1", port))
        return place


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.fake.answer(self.path[1:], body)
        with contextlib.suppress(OSError):
            self.send_response(200)
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    def log_message(self, *arguments):
        pass
