"""A model small enough to work by hand: each word's vector is a row of a table. And a hub to serve it from."""

import json
import struct
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = {
    "[UNK]": [0, 0, 0.1],
    **{word: [1, 0, i / 10] for i, word in enumerate(["cat", "dog", "hamster", "parrot", "kitten"])},
    **{word: [0, 1, i / 10] for i, word in enumerate(["stock", "bond", "dividend", "loan", "mortgage"])},
}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Protocol buffers, from pairs of a field's number and its value."""

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        value = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(value)) + value

    return b"".join(field(*pair) for pair in fields)


def onnx(words):
    def port(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    cells = [cell for row in words.values() for cell in row]
    table = message((1, len(words)), (1, 3), (2, 1), (8, "table"), (9, struct.pack(f"<{len(cells)}f", *cells)))
    gather = message((1, "table"), (1, "input_ids"), (2, "states"), (3, "lookup"), (4, "Gather"))
    graph = message((1, gather), (2, "tiny"), (5, table), (11, port("input_ids", 7)), (12, port("states", 1)))
    return message((1, 8), (7, graph), (8, message((2, 14))))


def files(words=WORDS):
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {word: i for i, word in enumerate(words)}, "unk_token": "[UNK]"},
    }
    return {"tokenizer.json": json.dumps(tokenizer).encode(), "onnx/model.onnx": onnx(words)}


def write(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@contextmanager
def hub(repositories, cut=None):
    """Yields the endpoint and the list of requests. The file named `cut` ends too soon."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"]))
            repository, _, name = self.path[1:].partition("/resolve/main/")
            data = repositories.get(repository, {}).get(name)
            if data is None:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[:10] if name == cut else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()
