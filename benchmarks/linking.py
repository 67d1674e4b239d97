"""Linking's speed, memory and recall, on a list of names (one a line; .xz will do) with 30% of characters damaged.

python benchmarks/linking.py peer NAMES [--size 70000]      whole calls against RapidFuzz's plain Levenshtein
python benchmarks/linking.py scale NAMES [--size 1000000]   the command's time and peak memory (POSIX only)
python benchmarks/linking.py recall NAMES [--size 70000]    what the default loses by weighing only 20 candidates
"""

import argparse
import lzma
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from rapidfuzz import distance, process

import homoglyph
from homoglyph.formats.tables.files import read_table, write_table
from homoglyph.linking.calibrated import candidates, linker
from homoglyph.linking.methods import rank


def damaged_sample(path, size):
    """Readings, keys, and the position of each reading's key."""
    rng = random.Random(0)
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        keys = rng.sample(file.read().splitlines(), size)
    ink, truth = "".join(keys), rng.sample(range(size), size)
    return (
        ["".join(rng.choice(ink) if rng.random() < 0.3 else char for char in keys[key]) for key in truth],
        keys,
        np.array(truth),
    )


def peer(readings, keys, truth):
    def levenshtein():
        blocks = (readings[start : start + 2048] for start in range(0, len(readings), 2048))
        scorer = distance.Levenshtein.distance
        return np.concatenate(
            [process.cdist(block, keys, scorer=scorer, dtype=np.uint8, workers=-1).argmin(1) for block in blocks]
        )

    rank(readings[:50], keys[:50])
    jobs = {
        "RapidFuzz": levenshtein,
        "search": lambda: homoglyph.search(readings, keys).indices[:, 0],
        "calibrated, with fitting": lambda: rank(readings, keys).indices[:, 0],
    }
    times = []
    for name, job in jobs.items():
        start = time.perf_counter()
        right = (job() == truth).mean()
        times.append(time.perf_counter() - start)
        print(f"{name}: {times[-1]:.2f} s, {times[0] / times[-1]:.1f} times RapidFuzz, top-1 {right:.3f}", flush=True)


def scale(readings, keys, truth):
    with tempfile.TemporaryDirectory() as folder:
        left, right, out = (Path(folder) / f"{name}.csv" for name in ("left", "right", "out"))
        write_table(pa.table({"name": readings}), left)
        write_table(pa.table({"name": keys}), right)
        command = [Path(sys.executable).with_name("homoglyph"), "link", left, right, "--on", "name", "-o", out]
        start = time.perf_counter()
        subprocess.run([*command, "--min-probability", "0"], check=True)
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        found = np.array([int(row or -1) for row in read_table(out)["right_row"].to_pylist()])
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{len(keys):,} by {len(keys):,}: {seconds:.1f} s, {megabytes:,.0f} MB, top-1 {(found == truth).mean():.3f}")


def recall(readings, keys, truth):
    pruned = rank(readings, keys)
    linker.CANDIDATES, candidates.MARGIN = 200, 40
    wide = rank(readings, keys)
    for name, ranking in (("as shipped", pruned), ("200 candidates", wide)):
        right = ranking.indices[:, 0] == truth
        accepted = right & (ranking.key_probabilities[:, 0] >= 0.5)
        print(f"{name}: top-1 {right.mean():.4f}; recall at probability 0.5 {accepted.mean():.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["peer", "scale", "recall"])
    parser.add_argument("names", type=Path)
    parser.add_argument("--size", type=int, default=70_000)
    given = parser.parse_args()
    {"peer": peer, "scale": scale, "recall": recall}[given.part](*damaged_sample(given.names, given.size))
