"""`queryworth serve` as a real process, and small made-up exports to give it."""

import http.client
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

PRODUCTS = ["boots", "tents", "stoves", "lanterns", "rucksacks", "gaiters", "compasses", "hammocks", "flasks", "maps"]
SITE = "trailforge.example"
PATIENCE_MS = 120_000


def queries(more=1):
    rows = ["Top queries,Clicks,Impressions,CTR,Position", "trailforge,900,1500,60%,1"]
    for number, keyword in enumerate(
        f"{kind} {product}" for product in PRODUCTS for kind in ("light", "winter", "red")
    ):
        position, impressions = 2 + number % 13, 4000 + 300 * number
        clicks = round(more * impressions * 0.2 / position)
        rows.append(f"{keyword},{clicks},{impressions},{clicks / impressions:.2%},{position}")
    return "\n".join(rows)


def upload(name, content):
    return {"name": name, "mimeType": "text/csv", "buffer": content.encode() if isinstance(content, str) else content}


@dataclass
class Served:
    process: subprocess.Popen
    link: str
    root: Path

    @property
    def port(self):
        return urlsplit(self.link).port

    def ask(self, method, path="", body=None, **headers):
        """`path` is below the link, unless it starts with a slash."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path if path.startswith("/") else urlsplit(self.link).path + path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def new_project(self):
        return json.loads(self.ask("POST", "projects").text)["go"].split("/")[-2]


@contextmanager
def serving(root, *options, **environment):
    command = [sys.executable, "-m", "queryworth", "serve", "--projects", str(root), *options]
    quiet = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | quiet | environment) as process:
        try:
            yield Served(process, re.search(r"http\S+", process.stdout.readline())[0], root)
        finally:
            process.terminate()
