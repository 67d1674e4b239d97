"""On synthetic pages given as line boxes: inserted and dropped characters found, and changes to a perfect reading.

    python benchmarks/book_lines.py TEXTS

TEXTS is as for `homoglyph_synth.train.shipped.synthetic_books`. These books have other seeds than the training books.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import homoglyph
from homoglyph.books.letters import is_letter
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph_synth.train.shipped.synthetic_books import SONG, Carved, Printed, pages_of

BOOKS = {
    "carved, brush": Carved(2400, 30, 0.4, 0.2),
    "carved, Song, ruled": Carved(2400, 26, 0.4, 0.2, SONG),
    "zhs rows": Printed(2400, "zhs", "Noto Serif CJK SC", "scan", False),
    "zht columns": Printed(2400, "zht", "AR PL UMing TW", "photocopy", True),
    "ja columns": Printed(2400, "ja", "Noto Serif CJK JP", "scan", True),
    "ja rows": Printed(2400, "ja", "IPAexGothic", "photocopy", False),
    "ko rows": Printed(2400, "ko", "NanumGothic", "scan", False),
}


def as_line_boxes(page: Page, texts: list[str]) -> Page:
    boxes = (Box(*np.add(line.box, (-3, -3, 3, 3)).tolist()) for line in page.lines)
    lines = zip(page.lines, texts, boxes, strict=True)
    return Page(page.name, tuple(Line(line.name, (Glyph(text, box, 0.95),)) for line, text, box in lines))


def damaged(pages: list[Page], random: np.random.Generator) -> tuple[list[Page], dict]:
    """A third of the lines lose a letter and a third gain one. Each fault is a kind, the true line and a place."""
    letters = [char for page in pages for char in page.text if is_letter(char)]
    reading, faults, row = [], {}, 0
    for page in pages:
        texts = []
        for line in page.lines:
            text, kind = line.text, random.choice(["dropped", "inserted", "none"])
            places = [i for i, char in enumerate(text) if is_letter(char)]
            if kind != "none" and len(places) > 3:
                at = random.choice(places)
                text = text[:at] + (text[at + 1 :] if kind == "dropped" else random.choice(letters) + text[at:])
                faults[row] = kind, line, at
            texts.append(text)
            row += 1
        reading.append(as_line_boxes(page, texts))
    return reading, faults


def count_found(flagged, faults: dict) -> Counter:
    """A dropped glyph must be found on its ink; an inserted character must be the one whose removal mends the line."""
    counts = Counter(kind for kind, _, _ in faults.values())
    for finding in flagged.findings:
        kind, line, at = faults.get(finding.row, (None, None, 0))
        if kind == "dropped" and finding.kind == "unread":
            x0, y0, x1, y1 = line.glyphs[at].box
            x, y = (finding.box.x0 + finding.box.x1) / 2, (finding.box.y0 + finding.box.y1) / 2
            twin = line.text[min(at, finding.offset) : max(at, finding.offset) + 1]
            found = (x0 - 3 <= x <= x1 + 3 and y0 - 3 <= y <= y1 + 3) or len(set(twin)) == 1
        elif kind == "inserted" and finding.kind == "hallucination" and not finding.suggestion:
            found = set(line.text[min(at, finding.offset) : max(at, finding.offset)]) <= {finding.text}
        else:
            counts["false"] += finding.kind == "unread" or (finding.kind == "hallucination" and not finding.suggestion)
            continue
        if found:
            counts[f"{kind} found"] += 1
            del faults[finding.row]
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    texts, total = parser.parse_args().texts, Counter()
    for seed, (name, book) in enumerate(BOOKS.items(), 100):
        random, pages = np.random.default_rng(seed), []
        with TemporaryDirectory() as folder:
            for image, page in pages_of(book, texts, random):
                image.save(Path(folder, f"{page.name}.png"), compress_level=1)
                pages.append(page)
            reading, faults = damaged(pages, random)
            counts = count_found(homoglyph.flag(folder, reading), faults)
            by_line = homoglyph.flag(
                folder, [as_line_boxes(page, [line.text for line in page.lines]) for page in pages]
            )
            counts["glyphs"] = by_line.summary["characters"]
            counts["by line"] = by_line.summary["corrections"]
            counts["by glyph"] = homoglyph.flag(folder, pages).summary["corrections"]
        total += counts
        show(name, counts)
    show("all", total)


def show(name: str, counts: Counter) -> None:
    found = (f"{kind} {counts[f'{kind} found']}/{counts[kind]}" for kind in ("dropped", "inserted"))
    perfect = (
        f"{counts['by line']} changes from line boxes and {counts['by glyph']} from glyph boxes in {counts['glyphs']:,}"
    )
    print(f"{name}: {', '.join(found)}, false {counts['false']}; read perfectly: {perfect}", flush=True)


if __name__ == "__main__":
    main()
