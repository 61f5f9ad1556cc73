"""What search by meaning gains and costs. docs/contributing/quality.md has the method and the data's sources."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import mean, median

import recall
import recall_coding
import recall_filler
import semantic_cases as cases

from setup_cli.base import paths
from setup_cli.memory import stores
from setup_cli.memory.model import GENERAL
from setup_cli.memory.reading import UNLIMITED
from setup_cli.memory.semantic import model_files, search, vectors
from setup_cli.memory.semantic.embedder import Embedder

MEMSTORE = Path(sys.executable).with_name("memstore")
LIMIT = 10
# Past this many, a store repeats its vectors: that changes what is found, and not how long it takes.
DISTINCT_VECTORS = 1_000


def catch_up(embedder, database):
    vectors.keep_only(database, embedder.fingerprint)
    made = [(seq, text, embedder.vector(text)) for seq, text in vectors.waiting(database, UNLIMITED)]
    vectors.store(database, embedder.fingerprint, made)


def report(embedder, title, searches):
    rows = []
    for engine, query, score in searches:
        found = both = engine.search(query, [cases.PROJECT], LIMIT)
        if loads := search.is_wanted(query, found):
            catch_up(embedder, engine.database)
            both = search.with_meaning(embedder, [search.Source(engine)], query, [cases.PROJECT], LIMIT, found)
        adds = not {each["id"] for each in both[:5]} <= {each["id"] for each in found}
        rows.append((score(found[:5]), score(both[:5]), loads, adds))
    shares = " | ".join(f"{mean(column):.2f}" for column in zip(*rows, strict=True))
    print(f"| {title} | {len(rows)} | {shares} |", flush=True)


def gains(embedder, options):
    print("| Data | Searches | Keywords | With meaning | Loads the model | Adds a memory |\n|---|---|---|---|---|---|")
    if options.locomo:
        conversations, split = cases.read(options.locomo), recall.TUNING_CONVERSATIONS
        report(embedder, "LoCoMo, tuning", cases.locomo(conversations[:split]))
        if not options.tuning:
            report(embedder, "LoCoMo, held out", cases.locomo(conversations[split:]))
    for path in options.conversations:
        report(embedder, path.name.partition(".")[0], cases.real([cases.read(path)]))
    part = "tuning" if options.tuning else "held_out"
    for size in options.sizes or (20, 1_000, 10_000):
        filled = recall_coding.stores(part, size)
        for style in recall_coding.STYLES:
            report(embedder, f"Coding, {size:,} memories, {style}", cases.coding(filled, style))
        report(embedder, f"Coding, {size:,} memories, unrelated finds nothing", cases.unrelated(filled, part))


def timed_search(query, runs=7):
    """Return the median CPU seconds of the whole command."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(runs):
        before = used()
        done = subprocess.run([MEMSTORE, "search", query], check=True, capture_output=True, text=True)
        assert "keywords only" not in done.stderr, done.stderr
        times.append(used() - before)
    return median(times)


def costs(embedder, options):
    print("| Memories | Off | On, keywords suffice | On, loads the model | Store, MB | With vectors, MB |")
    print("|---|---|---|---|---|---|")
    for size in options.sizes or (1_000, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as home:
            os.chdir(home)
            os.environ["MEMSTORE_HOME"] = os.path.join(home, "memory")
            os.environ["HOME"] = home
            folders = paths.locate()
            with stores.local(folders) as engine, engine.database.transaction():
                for number, (text, session) in enumerate(recall_filler.generate(size)):
                    engine.write(cases.turn(number, text, "benchmark", session) | {"project": GENERAL})
            plain_size, off = os.path.getsize(folders.database), timed_search("sluggish checkout")
            with stores.local(folders) as engine:
                waiting = vectors.waiting(engine.database, UNLIMITED)
                started = time.process_time()
                distinct = [embedder.vector(text) for _, text in waiting[:DISTINCT_VECTORS]]
                each = (time.process_time() - started) / len(distinct)
                vectors.keep_only(engine.database, embedder.fingerprint)
                made = [(seq, text, distinct[seq % len(distinct)]) for seq, text in waiting]
                vectors.store(engine.database, embedder.fingerprint, made)
            subprocess.run([MEMSTORE, "config", "set", "semantic", options.model], check=True, capture_output=True)
            times = " | ".join(f"{t:.2f} s" for t in (off, *map(timed_search, ("billing", "sluggish checkout"))))
            sizes = " | ".join(f"{n / 1e6:.1f}" for n in (plain_size, os.path.getsize(folders.database)))
            print(f"| {size:,} | {times} | {sizes} |", flush=True)
            os.chdir(os.sep)
    print(f"\nOne vector takes {each * 1000:.1f} ms.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=os.path.abspath, help="the model's folder")
    parser.add_argument("--locomo", type=Path, help="the data of recall.py")
    parser.add_argument("--conversations", type=Path, nargs="+", default=[], help="labelled projects, as .json.gz")
    parser.add_argument("--sizes", type=int, nargs="+", help="the numbers of memories in the made-up stores")
    parser.add_argument("--tuning", action="store_true", help="leave the held-out parts unseen")
    parser.add_argument("--costs", action="store_true", help="measure time and disk space instead")
    options = parser.parse_args()
    embedder = Embedder(model_files.find(paths.locate(), options.model))
    if options.costs:
        costs(embedder, options)
    else:
        embedder.vector = cache(embedder.vector)
        gains(embedder, options)


if __name__ == "__main__":
    main()
