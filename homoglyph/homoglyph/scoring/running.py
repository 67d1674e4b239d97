"""Reading transcribed images with an engine, in order to score it."""

import time
from collections.abc import Mapping

from PIL import Image

from homoglyph.engines import Engine
from homoglyph.formats.images.pages import PageImage
from homoglyph.formats.text import split_lines
from homoglyph.progress import progress
from homoglyph.scoring.sources import Source

_BATCH = 16


def run_engine(engine: Engine, label: str, truth: Source, images: Mapping[str, PageImage]) -> tuple[Source, float]:
    """The reading of each of the truth's `images`, and the engine's seconds for each line of their truth."""
    names = [name for name in truth.texts if name in images]
    texts, pages, seconds = {}, {}, 0.0
    with progress(label, len(names), "image") as bar:
        for start in range(0, len(names), _BATCH):
            lines: dict[bool, dict[str, Image.Image]] = {False: {}, True: {}}
            for name in names[start : start + _BATCH]:
                image = images[name].load()
                if _is_one_line(image, truth.texts[name].strip()):
                    lines[image.height > 1.5 * image.width][name] = image
                else:
                    began = time.perf_counter()
                    pages[name] = engine.read_page(image, name)
                    seconds += time.perf_counter() - began
                    texts[name] = pages[name].text
                bar.update(1)
            for vertical, own in lines.items():
                began = time.perf_counter()
                readings = engine.read_lines(list(own.values()), vertical) if own else []
                seconds += time.perf_counter() - began
                texts |= {name: reading.text for name, reading in zip(own, readings, strict=True)}
    count = sum(bool(line.strip()) for name in names for line in split_lines(truth.texts[name]))
    return Source(label, "named", texts, pages), seconds / max(count, 1)


def _is_one_line(image: Image.Image, transcription: str) -> bool:
    """A page may be transcribed without line breaks too, but then has more characters than fit along its image."""
    aspect = max(image.size) / min(image.size)
    small_or_long = min(image.size) < 300 or aspect > 3
    return "\n" not in transcription and small_or_long and len(transcription) <= 4 * aspect + 2
