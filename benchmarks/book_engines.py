"""Real engines on a real book: CER before and after flagging, and flagging's time against RapidOCR's.

    python benchmarks/book_engines.py BOOK [--every 10] [--tesseract]

BOOK has pages/, reading.tsv and truth.tsv. Only what lies inside the labelled boxes is scored, as whole pages in the
product's reading order. Times are of whole commands, start-up included.
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import homoglyph
from homoglyph.books.reading.engine_runs import read_with_engine
from homoglyph.engines import load_engine
from homoglyph.formats.images.pages import page_images
from homoglyph.formats.ocr.writers import as_table
from homoglyph.formats.tables.files import read_table, write_table
from homoglyph.pages import Box

COMMAND = Path(sys.executable).with_name("homoglyph")


def labels(book: Path) -> dict[str, tuple[np.ndarray, str]]:
    """Each page's labelled boxes and its true text."""
    boxes, truth = (read_table(book / name).to_pylist() for name in ("reading.tsv", "truth.tsv"))
    pages = {}
    for page, group in groupby(zip(boxes, truth, strict=True), lambda pair: pair[0]["page"]):
        pairs = list(group)
        edges = np.array([[int(row[edge]) for edge in Box._fields] for row, _ in pairs])
        pages[page] = edges, "".join(label["truth"] for _, label in pairs)
    return pages


def show_cer(name: str, flagged, labelled: dict) -> None:
    table, truths, before, after = flagged.source.book.table, [], [], []
    for number, record in enumerate(flagged.source.book.records):
        (boxes, truth), entries = labelled[record.name], table.on_page(number)
        centres = (table.box[entries, None, :2] + table.box[entries, None, 2:]) / 2
        slack = 0.15 * np.median(boxes[:, 2] - boxes[:, 0])  # closes the gaps between the boxes of one column
        inside = entries[((centres >= boxes[:, :2] - slack) & (centres <= boxes[:, 2:] + slack)).all(2).any(1)]
        truths.append(truth)
        before.append("".join(table.text[inside]).replace(" ", ""))
        after.append("".join(flagged.source.verdicts.corrected[inside]).replace(" ", ""))
    old, new = homoglyph.score(truths, before), homoglyph.score(truths, after)
    print(f"{name}: {len(truths)} pages, {old.length:,} labelled characters, {len(flagged.problems)} problems")
    print(f"  CER {old.cer:.2%} -> {new.cer:.2%}; variant forms forgiven {old.cer_folded:.2%} -> {new.cer_folded:.2%}")


def timed(job) -> tuple[object, float, float]:
    """The job's result, its wall-clock seconds, and the CPU seconds of this process and its children."""
    start, used = time.perf_counter(), sum(os.times()[:4])
    return job(), time.perf_counter() - start, sum(os.times()[:4]) - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("book", type=Path)
    parser.add_argument("--every", type=int, default=5, help="use one page in this many")
    parser.add_argument("--tesseract", action="store_true", help="also flag the hOCR of the tesseract command")
    arguments = parser.parse_args()
    labelled = labels(arguments.book)
    with TemporaryDirectory() as temporary:
        pages, reading, hocr = (Path(temporary, name) for name in ("pages", "reading.parquet", "hocr"))
        pages.mkdir()
        for image in sorted((arguments.book / "pages").iterdir())[:: arguments.every]:
            (pages / image.name).symlink_to(image.absolute())
        with page_images(pages) as images:
            read, wall, cpu = timed(
                lambda: read_with_engine("rapidocr", lambda: load_engine("rapidocr", threads=1), images, None, None)
            )
        write_table(as_table(read.pages), reading)
        show_cer("RapidOCR", homoglyph.flag(pages, read.pages), labelled)
        command = [COMMAND, "flag", pages, "--reading", reading, "-o", Path(temporary, "out")]
        _, own_wall, own_cpu = timed(lambda: subprocess.run(command, check=False, capture_output=True))
        print(f"  flagging {own_wall:.1f} s against reading {wall:.1f} s: {own_wall / wall:.3f}")
        print(f"  in CPU time {own_cpu:.1f} s against {cpu:.1f} s: {own_cpu / cpu:.3f}", flush=True)
        if arguments.tesseract:
            hocr.mkdir()
            for image in pages.iterdir():
                command = ["tesseract", image, hocr / image.stem, "-l", "chi_tra_vert", "--psm", "5", "hocr"]
                subprocess.run(command, check=True, capture_output=True, env={**os.environ, "OMP_THREAD_LIMIT": "1"})
            show_cer("Tesseract", homoglyph.flag(pages, hocr), labelled)


if __name__ == "__main__":
    main()
