"""Time and peak memory of `homoglyph flag` on a synthetic book, and on one ten times as long.

    python benchmarks/book_scale.py [--pages 77]

A page has 390 glyphs of 32 pixels, given as line boxes, with 3% of them misread.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from homoglyph.formats.ocr.writers import as_table
from homoglyph.formats.tables.files import write_table
from homoglyph.glyphs.fonts import packaged_faces
from homoglyph.pages import Glyph, Line, Page
from homoglyph.text.scripts import level
from homoglyph_synth.rendering import render_page

COMMAND = Path(sys.executable).with_name("homoglyph")


def make_book(folder: Path, count: int) -> list[Page]:
    random, pages = np.random.default_rng(0), []
    chars = random.permutation(list(level("zht", 1)))
    frequency = 1 / (np.arange(len(chars)) + 10) ** 1.2
    folder.mkdir()
    for number in range(count):
        true = random.choice(chars, (15, 26), p=frequency / frequency.sum())
        read = np.where(random.random(true.shape) < 0.03, random.choice(chars, true.shape), true)
        image, page = render_page(
            list(map("".join, true)),
            packaged_faces()[0],
            name=f"p{number:04}",
            level="scan",
            seed=number,
            vertical=True,
            size=32,
        )
        image.save(folder / f"{page.name}.jpg")
        lines = (
            Line(line.name, (Glyph("".join(text), line.box, 0.9),)) for line, text in zip(page.lines, read, strict=True)
        )
        pages.append(Page(page.name, tuple(lines)))
    return pages


def measure(folder: Path, pages: list[Page]) -> tuple[float, float]:
    """Wall-clock and CPU seconds."""
    own = folder / str(len(pages))
    (own / "pages").mkdir(parents=True)
    for page in pages:
        os.link(folder / "pages" / f"{page.name}.jpg", own / "pages" / f"{page.name}.jpg")
    write_table(as_table(pages), own / "reading.csv")
    start = time.perf_counter()
    process = subprocess.Popen([COMMAND, "flag", own / "pages", "--reading", own / "reading.csv", "-o", own / "out"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("flag failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    size = (own / "out/report.html").stat().st_size / 1e6
    print(
        f"  {wall:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1024:,.0f} MB; review page {size:.0f} MB",
        flush=True,
    )
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=20, help="of the shorter book")
    count = parser.parse_args().pages
    with TemporaryDirectory() as temporary:
        pages = make_book(Path(temporary, "pages"), 10 * count)
        measure(Path(temporary), pages[:1])  # which also compiles the kernels
        short, long = measure(Path(temporary), pages[:count]), measure(Path(temporary), pages)
    print(f"ten times the pages: {long[0] / short[0]:.1f} times the time, {long[1] / short[1]:.1f} times the CPU time")


if __name__ == "__main__":
    main()
