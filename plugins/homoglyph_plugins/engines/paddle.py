"""PaddleOCR 3. Its published models run on ONNX Runtime, so PaddlePaddle itself is not needed."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from PIL import Image

from homoglyph.engines import Reading, Settings, downloading, require_downloads
from homoglyph.errors import HomoglyphError, require_extra
from homoglyph.pages import Glyph, Page
from homoglyph.text.scripts import Lang
from homoglyph_plugins.engines._shared import as_bgr, assemble_page, box_around, describe, knows_script

_BATCH = 4
# The alphabet alone has 18,000 lines. The quick loader is absent where PyYAML was built without libyaml.
_SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Model(NamedTuple):
    """`folder` is None for a published model that PaddleOCR has yet to fetch into its own cache."""

    name: str
    folder: Path | None = None


class PaddleEngine:
    def __init__(self, settings: Settings) -> None:
        require_extra("paddleocr", "paddleocr")
        self._settings = settings
        self._model = _find_model(settings, "rec")
        # Otherwise importing PaddleOCR calls several model hosts, even if every model is on disk.
        os.environ.setdefault("PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True")
        from paddleocr import TextRecognition, logger

        logger.setLevel("ERROR")
        with _loading(self._model):
            self._recogniser = TextRecognition(
                model_name=self._model.name, model_dir=_path(self._model), **self._runtime()
            )
        folder = Path(self._recogniser.paddlex_predictor.model_dir)
        weights = sorted([*folder.glob("*.onnx"), *folder.glob("*.pdiparams")])
        self.version = f"{describe('paddleocr', weights)} ({self._model.name})"

    def read_lines(self, images: Sequence[Image.Image], vertical: bool = False) -> list[Reading]:
        lines = [as_bgr(image, vertical) for image in images]
        # A batch is padded to its widest line.
        order = sorted(range(len(lines)), key=lambda i: lines[i].shape[1] / lines[i].shape[0])
        read = dict(zip(order, self._recogniser.predict([lines[i] for i in order], batch_size=_BATCH), strict=True))
        return [Reading(read[i]["rec_text"], float(read[i]["rec_score"])) for i in range(len(lines))]

    def read_page(self, image: Image.Image, name: str) -> Page:
        (read,) = self._pipeline.predict(as_bgr(image))
        lines = zip(read["rec_texts"], read["rec_polys"], read["rec_scores"], strict=True)
        glyphs = ([Glyph(text, box_around(corners, image.size), float(score))] for text, corners, score in lines)
        return assemble_page(name, image.size, glyphs)

    @cached_property
    def _pipeline(self) -> Any:
        from paddleocr import PaddleOCR

        detector = _find_model(self._settings, "det")
        with _loading(detector):
            return PaddleOCR(
                text_detection_model_name=detector.name,
                text_detection_model_dir=_path(detector),
                text_recognition_model_name=self._model.name,
                text_recognition_model_dir=_path(self._model),
                # These three would move the boxes off the image that was given.
                use_doc_orientation_classify=False,
                use_doc_unwarping=False,
                use_textline_orientation=False,
                **self._runtime(),
            )

    def _runtime(self) -> dict[str, Any]:
        threads = self._settings.threads
        if self._model.folder and not (self._model.folder / "inference.onnx").exists():
            if not find_spec("paddle"):
                raise HomoglyphError(f"{self._model.folder} holds no inference.onnx. For it: pip install paddlepaddle")
            return {"cpu_threads": threads} if threads else {}
        return {"engine": "onnxruntime", "device": "cpu", "engine_config": {"intra_op_num_threads": threads or 0}}


def _loading(model: _Model) -> AbstractContextManager[None]:
    return nullcontext() if model.folder else downloading(f"paddleocr's {model.name}")


def _cached(name: str) -> Path:
    """Where PaddleX keeps the ONNX form of a published model."""
    return Path(os.environ.get("PADDLE_PDX_CACHE_HOME", Path.home() / ".paddlex"), "official_models", f"{name}_onnx")


def _path(model: _Model) -> str | None:
    return None if model.folder is None else str(model.folder)


def _find_model(settings: Settings, kind: str) -> _Model:
    """The recogniser ("rec") or detector ("det") for the script: from the user's folder, or else the published one."""
    if settings.weights is None:
        korean = {"rec": "korean_PP-OCRv5_mobile_rec", "det": "PP-OCRv5_server_det"}
        name = korean[kind] if settings.lang == "ko" else f"PP-OCRv6_medium_{kind}"
        if (_cached(name) / "inference.onnx").exists():
            return _Model(name, _cached(name))
        require_downloads(f"paddleocr's {name}")
        return _Model(name)
    for file in sorted([*settings.weights.glob("inference.yml"), *settings.weights.glob("*/inference.yml")]):
        if suited := _name_if_suited(file, kind, settings.lang):
            return _Model(suited, file.parent)
    job = "find lines" if kind == "det" else f"read {settings.lang or 'text'}"
    raise HomoglyphError(
        f"paddleocr cannot {job} with the models in {settings.weights}. Each is a folder with an inference.yml."
    )


def _name_if_suited(file: Path, kind: str, lang: Lang | None) -> str | None:
    try:
        config = yaml.load(file.read_bytes(), _SAFE_LOADER)
        name = config["Global"]["model_name"]
        if name.endswith(kind) and (kind == "det" or knows_script(config["PostProcess"]["character_dict"], lang)):
            return name
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise HomoglyphError(f"{file} does not describe a PaddleOCR 3 model: {error!r}") from None
    return None
