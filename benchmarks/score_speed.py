"""Time `homoglyph.score` against jiwer and dinglehopper, and measure its memory on a million characters.

    python benchmarks/score_speed.py [--dinglehopper PYTHON] [--names TABLE]

PYTHON is an interpreter that has dinglehopper, whose pins keep it out of our environment. TABLE holds real readings,
in the columns `truth` and `a`; without it the lines are random. Peak memory is read as Linux reports it.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer

import homoglyph
from homoglyph.formats.tables.files import read_table, text_column
from homoglyph.text.scripts import level

CHARACTERS = level("zht", 1)
IN_PROCESS = """
import json, re, sys, time
{setup}
truth, reading = (open(path, encoding="utf-8").read() for path in sys.argv[1:3])
run(truth[:500], reading[:500])
start = time.{clock}()
cer = run(truth, reading)
seconds = time.{clock}() - start
print(json.dumps([seconds, cer, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024]))
"""
OURS = "import homoglyph\ndef run(a, b): s = homoglyph.score(a, b); s.confusions; return s.cer"
THEIRS = "from dinglehopper import character_error_rate as run"


def misread(text: str, rng: random.Random, rate: float) -> str:
    """Of the errors, three in five are substitutions, and the rest deletions and insertions alike."""
    return "".join(
        rng.choice([other := rng.choice(CHARACTERS), other, other, "", char + other]) if rng.random() < rate else char
        for char in text
    )


def short_lines(count: int, names: Path | None) -> tuple[list[str], list[str]]:
    rng = random.Random(0)
    if names:
        table = read_table(names)
        rows = rng.choices(
            list(zip(text_column(table, "truth", names), text_column(table, "a", names), strict=True)), k=count
        )
        return [truth for truth, _ in rows], [reading for _, reading in rows]
    truths = ["".join(rng.choices(CHARACTERS, k=rng.randint(3, 14))) for _ in range(count)]
    return truths, [misread(truth, rng, 0.1) for truth in truths]


def write_document(folder: Path, length: int) -> list[Path]:
    rng = random.Random(1)
    truth = "".join(rng.choices(CHARACTERS, k=length))
    paths = [folder / "truth.txt", folder / "reading.txt"]
    for path, text in zip(paths, (truth, misread(truth, rng, 0.05)), strict=True):
        path.write_text(text, "utf-8")
    return paths


def in_process(python: str, setup: str, paths: list[Path], clock: str) -> list[float]:
    """Seconds, CER and peak megabytes, in a process of its own."""
    return json.loads(subprocess.check_output([python, "-c", IN_PROCESS.format(setup=setup, clock=clock), *paths]))


def timed(job: Callable[[], object], clock: str) -> float:
    now = time.perf_counter if clock == "perf_counter" else lambda: sum(os.times()[:4])
    start = now()
    job()
    return now() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dinglehopper", metavar="PYTHON")
    parser.add_argument("--names", metavar="TABLE", type=Path)
    parser.add_argument("--longest", type=int, default=1_000_000, help="characters in the test of memory")
    parser.add_argument("--cpu-time", dest="clock", action="store_const", const="process_time", default="perf_counter")
    options = parser.parse_args()

    truths, readings = short_lines(100_000, options.names)
    ours = [timed(lambda: homoglyph.score(truths, readings).confusions, options.clock) for _ in range(4)]
    theirs = min(timed(lambda: jiwer.cer(truths, readings), options.clock) for _ in range(2))
    print(f"100,000 lines: {min(ours):.2f} s, jiwer {theirs:.2f} s, ratio {theirs / min(ours):.1f}")
    print(f"  first call, which imports and loads the kernels: {ours[0]:.2f} s")
    print(f"  CER {homoglyph.score(truths, readings).cer:.6f}, jiwer {jiwer.cer(truths, readings):.6f}")

    with TemporaryDirectory() as folder:
        paths = write_document(Path(folder), 100_000)
        seconds, cer, _ = in_process(sys.executable, OURS, paths, options.clock)
        command = [Path(sys.executable).with_name("homoglyph"), "score", *paths, "-o", Path(folder) / "ours"]
        whole = timed(lambda: subprocess.run(command, check=True, capture_output=True), options.clock)
        print(f"100,000 characters: {seconds:.2f} s, CER {cer:.6f}; the command, with its report, {whole:.1f} s")
        if peer := options.dinglehopper:
            theirs, cer, _ = in_process(peer, THEIRS, paths, options.clock)
            print(f"  dinglehopper's CER alone: {theirs:.2f} s, CER {cer:.6f}, ratio {theirs / seconds:.1f}")
            command = [Path(peer).with_name("dinglehopper"), "--plain-encoding", "utf-8", *paths, "report", folder]
            theirs = timed(lambda: subprocess.run(command, check=True, capture_output=True), options.clock)
            print(f"  dinglehopper's command: {theirs:.1f} s, ratio {theirs / whole:.1f}")
        if options.longest:
            paths = write_document(Path(folder), options.longest)
            seconds, cer, megabytes = in_process(sys.executable, OURS, paths, options.clock)
            print(f"{options.longest:,} characters: {seconds:.1f} s, CER {cer:.4f}, peak memory {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
