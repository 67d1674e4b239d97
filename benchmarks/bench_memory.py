"""Peak memory of `homoglyph bench` at two sizes, by stage. Needs psutil.

    python benchmarks/bench_memory.py ja=NAMES.txt

The names file must hold 50,000 names. A stand-in engine, which "reads" an image as characters drawn from a hash of
its pixels, keeps the run short; a real engine adds a constant. Memory is the resident size of all processes together.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

ENGINE = """
import random, zlib
from homoglyph.engines import Reading
from homoglyph.text.scripts import level

class Cheap:
    version = "1"

    def __init__(self, settings):
        self.alphabet = level(settings.lang, 1)

    def read_lines(self, images, vertical=False):
        return [Reading(self.read(image)) for image in images]

    def read(self, image):
        draw = random.Random(zlib.crc32(image.tobytes()))
        return "".join(draw.choices(self.alphabet, k=round(image.width / image.height)))
"""


def peaks(folder: Path, names: str, count: int) -> dict[str, float]:
    """In megabytes. The workers are gone by the time that linking starts."""
    output = folder / str(count)
    command = [sys.executable, "-c", "from homoglyph_cli.main import main; main()", "bench", folder / "recipe.toml"]
    command += ["--names", names, "--count", str(count), "--workers", "1", "-o", output]
    found = {"rendering and reading": 0.0, "linking and report": 0.0}
    with psutil.Popen(command, env=os.environ | {"PYTHONPATH": str(folder)}, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            try:
                children = run.children()
                size = sum(process.memory_info().rss for process in (run, *children)) / 1e6
            except psutil.NoSuchProcess:
                continue
            stage = list(found)[any(output.glob("dataset/readings/cheap/*.json")) and len(children) < 2]
            found[stage] = max(found[stage], size)
            time.sleep(0.1)
    print(count, "names, seconds:", json.loads((output / "results.json").read_bytes())["seconds"])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", metavar="LANG=FILE")
    parser.add_argument("--counts", type=int, nargs=2, default=[5000, 50_000])
    parser.add_argument("--methods", nargs="+", default=["calibrated", "homoglyph"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "cheap.py").write_text(ENGINE)
        (info := folder / "cheap-1.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: cheap\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[homoglyph.engines]\ncheap = cheap:Cheap\n")
        lang = arguments.names.partition("=")[0]
        (folder / "recipe.toml").write_text(f"methods = {arguments.methods}\n[scripts.{lang}]\n[engines.cheap]\n")
        small, large = (peaks(folder, arguments.names, count) for count in arguments.counts)
    for stage in small:
        print(f"{stage}: {small[stage]:.0f} MB, then {large[stage]:.0f} MB: {large[stage] / small[stage]:.2f} times")


if __name__ == "__main__":
    main()
