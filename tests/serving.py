"""Starts `docword serve`, and talks to it as its page does."""

import http.client
import json
import subprocess
from contextlib import closing, contextmanager

from support import COMMAND, run, topic_corpus, write_csv

# Text that would run, load something or break out of its element, if it were ever read as markup.
MARKUP = "</blockquote></style><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>&amp;"


class Server:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        self.base, self.token = self.address.split("/?token=")

    def request(self, method, path, body=None, **headers):
        """The response, with its `body` read."""
        with closing(http.client.HTTPConnection(self.base.removeprefix("http://"), timeout=120)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def post(self, endpoint, body=None):
        response = self.request("POST", f"/api/{endpoint}", json.dumps(body), Authorization=f"Bearer {self.token}")
        return json.loads(response.body)

    def view(self, view, **arguments):
        """The rows of each SELECT of an Explore_ procedure."""
        answer = self.post("view", {"procedure": f"Explore_{view}", "arguments": arguments})
        assert "error" not in answer, answer
        return [table["rows"] for table in answer["tables"]]

    def edit(self, procedure, **arguments):
        return self.post("edit", {"procedure": procedure, "arguments": arguments})

    def lesson(self, method, k=3, **options):
        return self.post("lesson", {"method": method, "k": k, "seed": 0, **options})


@contextmanager
def serving(db, *options):
    command = [COMMAND, "serve", db, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()
        assert "panicked" not in process.stderr.read()


def three_topics(folder):
    """A database with 3 clusters of 30, a date and a region for each document, and 2 documents with no word."""
    records = topic_corpus(0, size=30) + [{"id": f"none-{i}", "label": "", "text": "the of and"} for i in range(2)]
    for i, record in enumerate(records):
        record.update(day=f"2026-{i % 10 + 1:02}-15", region=["north", "south", "south"][i % 3])
    run("cluster", write_csv(folder / "topics.csv", records), "--db", folder / "topics.db", "-k", 3)
    return folder / "topics.db"
