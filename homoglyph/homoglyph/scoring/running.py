"""Finding the transcribed images, and reading them with an engine in order to score it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from homoglyph.engines import Engine
from homoglyph.formats.folders import same_names
from homoglyph.formats.images.pages import PageImage, match_pages, page_images, pages_in, pages_under
from homoglyph.formats.suffixes import IMAGE_SUFFIXES
from homoglyph.formats.text import split_lines
from homoglyph.progress import progress
from homoglyph.scoring.transcripts import Transcript

_BATCH = 16


@contextmanager
def truth_images(
    truth: Transcript, path: Path | None, images: Path | None
) -> Iterator[tuple[dict[str, PageImage], tuple[str, ...]]]:
    """The images by the truth's names, and the others' names: from `images`, or else beside the truth at `path`."""
    if images:
        with page_images(images) as found:
            matched = match_pages(list(truth.texts), found)
            used = {image.name for image in matched.values()}
            yield matched, tuple(image.name for image in found if image.name not in used)
        return
    beside = {image.name: image for image in _images_beside(path)} if path else {}
    names = same_names(truth.texts, beside)
    others = beside.keys() - names.values() if path and path.is_dir() else ()
    yield {name: beside[own] for name, own in names.items()}, tuple(name for name in beside if name in others)


def _images_beside(truth: Path) -> list[PageImage]:
    """A lone file's folder may be anything, such as a home, so its subfolders and documents are left alone."""
    if truth.is_dir():
        return pages_under(truth)
    files = sorted(file for file in truth.parent.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
    return [page for file in files if file.name[0] != "." for page in pages_in(file)]


def run_engine(
    engine: Engine, label: str, truth: Transcript, images: Mapping[str, PageImage]
) -> tuple[Transcript, float]:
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
    return Transcript(label, "named", texts, pages), seconds / max(count, 1)


def _is_one_line(image: Image.Image, transcription: str) -> bool:
    """A page may be transcribed without line breaks too, but then has more characters than fit along its image."""
    aspect = max(image.size) / min(image.size)
    small_or_long = min(image.size) < 300 or aspect > 3
    return "\n" not in transcription and small_or_long and len(transcription) <= 4 * aspect + 2
