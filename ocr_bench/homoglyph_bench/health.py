"""What works in this installation, found by trying it."""

import os
import platform
import shutil
from collections.abc import Iterator
from importlib.metadata import version

from homoglyph.cache import cache_folder
from homoglyph.engines import DownloadNeeded, engine_names, load_engine
from homoglyph.errors import EXTRAS, HomoglyphError, require_extra
from homoglyph.glyphs.fonts import Face, find_faces, load_font
from homoglyph.text.scripts import LANGS, Lang
from homoglyph_bench.workers import Workers, local_workers
from homoglyph_synth.downloads import DOWNLOADS, cached_files

Findings = Iterator[tuple[str, str]]
_SAMPLES = {"zhs": "汉语银行", "zht": "臺灣銀行", "ja": "駅の銀行", "ko": "한국은행"}
_NO_TESSERACT = "installed, but it needs the tesseract program (Debian: apt install tesseract-ocr)"


def check_all() -> Iterator[tuple[str, Findings]]:
    yield f"homoglyph {version('homoglyph')}, Python {platform.python_version()}", _devices()
    yield "Engines", _engines()
    yield "Fonts", _fonts()
    yield "Extras", _extras()
    yield f"Data, in {cache_folder()}", _data()


def _devices() -> Findings:
    import onnxruntime

    from homoglyph.glyphs.nearest import gpu_count
    from homoglyph.glyphs.space import load_space
    from homoglyph.kernels import worker_count

    yield "cores", str(worker_count(None))
    yield "faiss GPUs", str(gpu_count())
    yield "onnxruntime", ", ".join(onnxruntime.get_available_providers())
    yield "glyphs", f"{len(load_space().codes):,} characters have vectors"


def _engines() -> Findings:
    """In a process of its own, so that an engine that crashes on import is reported like any other."""
    with local_workers(1) as workers:
        for name in engine_names():
            states: dict[str, list[str]] = {}
            for lang in LANGS:
                states.setdefault(_state(workers, name, lang), []).append(lang)
            for state, langs in states.items():
                yield name, f"{' '.join(langs)}: {state}"


def _state(workers: Workers, name: str, lang: Lang) -> str:
    try:
        workers.call(_load_offline, name, lang)
    except DownloadNeeded:
        return "installed; fetches its published weights on first use"
    except HomoglyphError as error:
        return str(error)
    return "ready"


def _load_offline(name: str, lang: Lang) -> None:
    os.environ["HOMOGLYPH_OFFLINE"] = "1"
    load_engine(name, lang=lang, threads=1)


def _fonts() -> Findings:
    drawn = [(face.family, lang) for face in find_faces() for lang in _scripts_of(face)]
    for lang in LANGS:
        families = [family for family, script in drawn if script == lang]
        yield lang, f"{len(families)} faces in {len(set(families))} families"


def _scripts_of(face: Face) -> list[Lang]:
    """By drawing samples, since parsing the character maps of hundreds of fonts takes ten seconds."""

    def ink(char: str) -> bytes:
        return bytes(load_font(face, 12).getmask(char)).strip(b"\0")

    try:
        missing = (b"", ink("\U0010ffff"))
        return [lang for lang in LANGS if all(ink(char) not in missing for char in _SAMPLES[lang])]
    except OSError:  # a damaged font, or one of bitmaps in other sizes
        return []


def _extras() -> Findings:
    for extra in EXTRAS:
        try:
            require_extra(extra)
            lacking = extra == "ocrmypdf" and not shutil.which("tesseract")
            yield extra, _NO_TESSERACT if lacking else "installed"
        except HomoglyphError as error:
            yield extra, str(error)


def _data() -> Findings:
    for name in DOWNLOADS:
        yield name, "fetched" if all(path.exists() for path in cached_files(name)) else f"homoglyph data {name}"
