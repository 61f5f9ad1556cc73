"""The real ReMe server, with a scripted model that keeps what the user said."""

import contextlib
import json
import os
import re
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.rig import programs

PROGRAM = programs.FOLDER / "reme" / "venv" / "bin" / "reme"
# What the model keeps of a conversation.
FACT = re.compile(r"Fact: [^\n]*")


class Server:
    def __init__(self, folder, model_url, extractions):
        self.folder, self.workspace = folder, folder / "workspace"
        # The facts in each batch that the model was given.
        self.extractions = extractions
        self.has_wrong_key = False
        self._model_url = model_url
        self._process = None
        # Below the ports that the system hands out, so that no other test takes it while ReMe is stopped.
        self._port = 2333 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        self.url = f"http://127.0.0.1:{self._port}"

    def start(self):
        if [name for _, name in socket.if_nameindex()] != ["lo"]:
            raise RuntimeError("ReMe runs with loopback only. Use `scripts/check --real` or `tests/rig/offline`.")
        if not PROGRAM.exists():
            raise RuntimeError(f"{PROGRAM} is missing. Run tests/rig/install.")
        options = [f"workspace_dir={self.workspace}", "service.host=127.0.0.1", f"service.port={self._port}"]
        options += ["log_to_file=false", "jobs.dream_cron.enabled=false", "jobs.proactive_refresh_cron.enabled=false"]
        env = {"HOME": str(self.folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        env |= {"LLM_BASE_URL": f"{self._model_url}/v1", "LLM_API_KEY": "dummy", "LLM_MODEL_NAME": "scripted"}
        log = self.folder / "log"
        with log.open("ab") as out:
            self._process = subprocess.Popen(
                [PROGRAM, "start", *options], cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        deadline = time.monotonic() + 240
        while True:
            assert self._process.poll() is None and time.monotonic() < deadline, log.read_text()
            with contextlib.suppress(httpx.TransportError):
                return self.call("health_check")
            time.sleep(0.2)

    def stop(self):
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(30)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()

    def call(self, job, **body):
        return httpx.post(f"{self.url}/{job}", json=body, timeout=60, trust_env=False).json()

    def finds(self, word):
        """The paths of the hits. A write reaches the index some seconds later."""
        return [hit["path"] for hit in self.call("search", query=word)["metadata"]["results"]]

    def messages(self):
        """The role and text of everything in its transcripts."""
        files = sorted(self.workspace.glob("session/dialog/*.jsonl"))
        rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
        return [(row["role"], row["content"][0]["text"]) for row in rows]


@contextlib.contextmanager
def running(folder):
    extractions = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if server.has_wrong_key:
                self.send_error(401)
                return
            delta = _reply(request, extractions)
            ending = "tool_calls" if "tool_calls" in delta else "stop"
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for choice in ({"delta": delta, "finish_reason": None}, {"delta": {}, "finish_reason": ending}):
                chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
                self.wfile.write(f"data: {json.dumps(chunk | {'choices': [{'index': 0, **choice}]})}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        server = Server(folder, f"http://127.0.0.1:{model.server_port}", extractions)
        try:
            server.start()
            yield server
        finally:
            server.stop()
            model.shutdown()


def _reply(request, extractions):
    tools = [tool["function"]["name"] for tool in request.get("tools", ())]
    asked = "\n".join(_text(message["content"]) for message in request["messages"] if message["role"] == "user")
    if "list_tags" in tools or any(message["role"] == "tool" for message in request["messages"]):
        return {"role": "assistant", "content": "Done."}
    extractions.append(facts := FACT.findall(asked))
    if not facts or "daily_write" not in tools:
        return {"role": "assistant", "content": "Nothing to keep."}
    session, date = (re.search(rf"{label}: (\S+)", asked)[1] for label in ("Session ID", "Today"))
    note = {"name": f"note-{len(extractions)}", "description": "What was said", "content": "\n".join(facts)}
    call = {"name": "daily_write", "arguments": json.dumps({**note, "session_id": session, "date": date})}
    return {"role": "assistant", "tool_calls": [{"index": 0, "id": "call", "type": "function", "function": call}]}


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
