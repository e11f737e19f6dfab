"""Reading a saved site, and its internal PageRank. Each made-up page has about 30 kB, 1,500 words and 60 links."""

import random
import tempfile
import time
from pathlib import Path

import queryworth as qw
from queryworth.data.pagerank import internal_pagerank


def write_site(folder: Path, pages: int) -> None:
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioubdklmnrst", k=rng.randint(3, 9))) for _ in range(5_000)]
    menu = "".join(f'<li><a href="/p{number}.html">{words[number]}</a></li>' for number in range(40))
    for number in range(pages):
        sections = "".join(
            f"<section><h2>{rng.choice(words)}</h2><p>{' '.join(rng.choices(words, k=75))} "
            f'<a href="p{rng.randrange(pages)}.html">{rng.choice(words)}</a></p></section>'
            for _ in range(20)
        )
        (folder / f"p{number}.html").write_text(
            f'<html lang="en"><title>Page {number}</title>'
            f'<link rel="canonical" href="https://a.example/p{number}.html">'
            f"<script>{'track();' * 2_000}</script><nav><ul>{menu}</ul></nav><main><h1>{number}</h1>{sections}</main>"
        )


if __name__ == "__main__":
    for size in (500, 5_000):
        with tempfile.TemporaryDirectory() as scratch:
            write_site(Path(scratch), size)
            qw.read(Path(scratch, "p0.html"))
            begun, cpu = time.perf_counter(), time.process_time()
            data = qw.read(scratch)
            elapsed, read = time.perf_counter() - begun, time.process_time()
            internal_pagerank(data)
            print(
                f"{size:,} pages, {data.links.height:,} links: read in {elapsed:.1f} s ({read - cpu:.1f} s of CPU), "
                f"PageRank in {time.process_time() - read:.2f} s of CPU"
            )
