"""A toy embedder that the real libraries run, and a stand-in for the hub on loopback."""

import hashlib
import json
import sqlite3
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import contents

SYNONYMS = ("car automobile", "doctor physician", "sofa couch", "film movie", "task")
CAR, DOCTOR = "The car is parked behind the office", "The doctor comes on Fridays"


def make_model(folder, synonyms=SYNONYMS):
    """Each group of synonyms shares one random vector. Other words count for nothing."""
    import numpy
    from onnx import TensorProto, helper, numpy_helper

    words = [(word, axis) for axis, group in enumerate(synonyms) for word in group.split()]
    table = numpy.zeros((len(words) + 1, 64), numpy.float32)
    table[1:] = numpy.random.default_rng(0).choice([-1, 1], (len(synonyms), 64))[[axis for _, axis in words]]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [1, None, 64])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *(word for word, _ in words)])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    (folder / "onnx" / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def vectors_in(path):
    """By the memory's text."""
    with closing(sqlite3.connect(path)) as database:
        return dict(database.execute("SELECT text, vector FROM vectors LEFT JOIN episodes USING (seq)"))


def files_with(folder, content):
    return [path for path, held in contents(folder).items() if content in held]


def found(user, *words, **options):
    return [each["text"] for each in user.json("search", *words, **options)["results"]]


@contextmanager
def hub(root):
    """Serve each `root/OWNER/NAME` as the hub does. Yields the variables that lead there, and the requests so far."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, {name.lower(): value for name, value in self.headers.items()}))
            model, _, rest = self.path.lstrip("/").partition("/resolve/")
            file = root / model / rest.partition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound" if (root / model).is_dir() else "RepoNotFound")
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}, requests
        finally:
            server.shutdown()
