"""The work that workers do. Each task depends on its arguments alone, so any number of workers gives the same rows."""

import io
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from homoglyph.digests import file_digest, value_digest
from homoglyph.engines import Engine, Reading, load_engine
from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import Face, find_faces
from homoglyph.text.scripts import Lang
from homoglyph_synth.rendering import render_line
from homoglyph_synth.typesetting import can_set

VIEWS = ("a", "b")
LONGEST_NAME = 64
_held = threading.local()  # engines are not thread-safe


class Style(NamedTuple):
    """All that decides how a name is drawn. `faces` gives the hash of each one's file."""

    lang: Lang
    seed: int
    levels: tuple[str, ...]
    vertical: float
    faces: dict[Face, str]


class EngineChoice(NamedTuple):
    name: str
    lang: Lang
    weights: Path | None


class Picture(NamedTuple):
    png: bytes
    vertical: bool


def render_names(style: Style, key: str, names: dict[int, str]) -> list[dict[str, Any]]:
    """Two rows a name, one for each view. A name that no face can draw, or that is too long, gets none."""
    faces = [_on_this_machine(face, digest) for face, digest in style.faces.items()]
    rows = []
    for position, name in names.items():
        for view in VIEWS if len(name) <= LONGEST_NAME else ():
            seed = int(value_digest(style.seed, style.lang, name, view)[:15], 16)
            random = Random(seed)
            level, vertical = random.choice(style.levels), random.random() < style.vertical
            face = next((face for face in random.sample(faces, len(faces)) if can_set(name, face)), None)
            if face is None:
                break
            image = render_line(name, face, level=level, seed=seed, vertical=vertical)
            png = cv2.imencode(".png", np.asarray(image))[1].tobytes()  # quicker than Pillow
            rows.append(
                {"id": f"{key}-{position:07d}{view}", "image": {"bytes": png, "path": None}, "text": name}
                | {
                    "name": position,
                    "view": view,
                    "font": face.name,
                    "level": level,
                    "vertical": vertical,
                    "seed": seed,
                }
            )
    return rows


@cache
def _on_this_machine(face: Face, digest: str) -> Face:
    """The runner's face, which a worker elsewhere may keep under another path."""
    if face.path.exists() and _font_digest(face.path) == digest:
        return face
    for other in find_faces():
        if other.name == face.name and _font_digest(other.path) == digest:
            return other
    raise HomoglyphError(f"A worker lacks the font {face.name} ({face.path.name}), or has another version of it.")


_font_digest = cache(file_digest)


def try_engine(choice: EngineChoice, vertical: bool) -> str:
    """The engine's version, once it has loaded all that it will need."""
    _held.choice = None  # a cluster's worker outlives a run, and the weights may have changed since
    engine = _engine(choice)
    if vertical:
        engine.read_lines([], vertical=True)
    return engine.version


def read_pictures(choice: EngineChoice, version: str, pictures: Sequence[Picture]) -> list[Reading]:
    if _engine(choice).version != version and (found := try_engine(choice, False)) != version:
        raise HomoglyphError(f"The workers have different versions of {choice.name}: {version}, and {found}.")
    readings: dict[int, Reading] = {}
    for vertical in (False, True):
        if chosen := [i for i, picture in enumerate(pictures) if picture.vertical == vertical]:
            read = _engine(choice).read_lines([Image.open(io.BytesIO(pictures[i].png)) for i in chosen], vertical)
            readings.update(zip(chosen, map(_checked, read), strict=True))
    return [readings[i] for i in range(len(pictures))]


def _checked(reading: Reading) -> Reading:
    """Raises here, where it counts as the image's failure, on what Parquet could not hold."""
    text, confidence = reading
    return Reading(text.encode().decode(), None if confidence is None else float(confidence))


def _engine(choice: EngineChoice) -> Engine:
    """One engine is held at a time. The runner orders its tasks so that this seldom changes."""
    if getattr(_held, "choice", None) != choice:
        _held.choice = _held.engine = None
        _held.engine = load_engine(choice.name, lang=choice.lang, weights=choice.weights, threads=1)
        _held.choice = choice
    return _held.engine
