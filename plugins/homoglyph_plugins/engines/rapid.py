"""RapidOCR: PaddleOCR's models on ONNX Runtime. The embedded default."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from homoglyph.cache import cache_folder
from homoglyph.engines import Reading, Settings, downloading
from homoglyph.errors import HomoglyphError
from homoglyph.pages import Box, Glyph, Page
from homoglyph_plugins.engines._shared import as_bgr, assemble_page, box_around, describe, knows_script

_HEIGHT, _FULL_WIDTH = 48, 320  # RapidOCR pads every shorter line to this width
_SHORT_WIDTH = 128
_TIGHTEST_SQUEEZE = 0.48  # leaves an ideograph over two of the model's steps
_PAPER, _CONTRAST = 140, 90


class RapidEngine:
    def __init__(self, settings: Settings) -> None:
        from rapidocr import RapidOCR

        recogniser = _recogniser_file(settings)
        self._ocr = RapidOCR(
            params={
                "Global.log_level": "error",
                "Global.text_score": 0.0,  # a doubtful reading is what we are here to study
                "Global.use_cls": False,  # it turns columns upside down
                "Global.return_word_box": True,
                "Global.return_single_char_box": True,
                "EngineConfig.onnxruntime.intra_op_num_threads": settings.threads or -1,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
                "Det.model_path": str(_detector_file(settings)),
                "Rec.model_path": str(recogniser),
                "Rec.rec_batch_num": 4,
            }
        )
        self._recogniser = self._ocr._load_rec_model()
        if not knows_script(self._recogniser.postprocess_op.character, settings.lang):
            raise HomoglyphError(f"rapidocr cannot read {settings.lang} with {recogniser}, which lacks its characters.")
        self.version = describe("rapidocr", [recogniser])

    def read_lines(self, images: Sequence[Image.Image], vertical: bool = False) -> list[Reading]:
        """Lines are narrowed, since time goes with width. The few that are too dense for that are read again."""
        lines = [as_bgr(image, vertical) for image in images]
        narrowed = [_narrow(line) for line in lines]
        readings = self._recognise(narrowed, _SHORT_WIDTH)
        dense = [i for i, reading in enumerate(readings) if _is_crowded(reading.text, narrowed[i].shape[1])]
        for i, reading in zip(dense, self._recognise([lines[i] for i in dense], _FULL_WIDTH), strict=True):
            readings[i] = reading
        return readings

    def _recognise(self, lines: list[NDArray[np.uint8]], least_width: int) -> list[Reading]:
        from rapidocr.ch_ppocr_rec import TextRecInput

        if not lines:
            return []
        self._recogniser.rec_image_shape = [3, _HEIGHT, least_width]
        read = self._recogniser(TextRecInput(img=lines))
        return [Reading(text, score) for text, score in zip(read.txts, read.scores, strict=True)]

    def read_page(self, image: Image.Image, name: str) -> Page:
        self._recogniser.rec_image_shape = [3, _HEIGHT, _FULL_WIDTH]
        read = self._run(image, recognise=True)
        if not getattr(read, "txts", None):
            return assemble_page(name, image.size, [])
        lines = zip(read.txts, read.word_results, strict=True)
        return assemble_page(name, image.size, [_glyphs(text, boxed, image.size) for text, boxed in lines])

    def find_lines(self, image: Image.Image) -> list[Box]:
        """The box of each row or column on a page, unread."""
        found = self._run(image, recognise=False)
        return [] if found.boxes is None else [box_around(corners, image.size) for corners in found.boxes]

    def _run(self, page: Image.Image, *, recognise: bool) -> Any:
        # The detector enlarges a page to 736 pixels across. Beyond twice its size, specks become lines.
        self._ocr._load_det_model().limit_side_len = min(736, 2 * max(min(page.size), 32))
        return self._ocr(as_bgr(page), use_rec=recognise)


def _narrow(line: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The line at the model's height, squeezed towards `_SHORT_WIDTH`, with its paper near the grey of the padding.

    The model learned short lines amid that grey, and on noisy ones it errs more when the grey is simply cut off.
    """
    natural = line.shape[1] * _HEIGHT / line.shape[0]
    width = max(natural * _TIGHTEST_SQUEEZE, min(natural, _SHORT_WIDTH), 1)
    gain = _CONTRAST / (float(np.ptp(line)) + 1)
    resized = cv2.resize(line, (round(width), _HEIGHT))
    return cv2.convertScaleAbs(resized, alpha=gain, beta=_PAPER - gain * float(np.median(line[:, :, 0])))


def _is_crowded(text: str, width: int) -> bool:
    """The model writes at most one character in 8 pixels, and needs a gap to repeat one, as in 2000."""
    return width >= _SHORT_WIDTH and (len(text) * 15 > width or re.search(r"[!-~]{2}", text) is not None)


def _glyphs(text: str, boxed: Sequence[Any], size: tuple[int, int]) -> list[Glyph]:
    """Spaces get no box from the engine, so each stays with the glyph before it."""
    pieces = re.findall(r"\S\s*", text)
    return [
        Glyph(piece, box_around(corners, size), float(confidence))
        for piece, (_, confidence, corners) in zip(pieces, boxed, strict=True)
    ]


def _models() -> Path:
    return Path(str(files("rapidocr"))) / "models"


def _detector_file(settings: Settings) -> Path:
    own = sorted(settings.weights.glob("*det*.onnx")) if settings.weights else []
    return own[0] if own else _models() / "PP-OCRv6_det_small.onnx"


def _recogniser_file(settings: Settings) -> Path:
    if settings.weights:
        found = sorted(settings.weights.glob("*rec*.onnx"))
        if len(found) != 1:
            raise HomoglyphError(f"{settings.weights} must hold one *rec*.onnx file for rapidocr, not {len(found)}.")
        return found[0]
    return _korean_recogniser() if settings.lang == "ko" else _models() / "PP-OCRv6_rec_small.onnx"


def _korean_recogniser() -> Path:
    """The bundled model has no Hangul. This one comes from the address that RapidOCR lists, into our cache."""
    import pooch
    from rapidocr import EngineType, LangRec, ModelType, OCRVersion
    from rapidocr.inference_engine.base import FileInfo, InferSession
    from rapidocr.utils.typings import TaskType

    listed = InferSession.get_model_url(
        FileInfo(EngineType.ONNXRUNTIME, OCRVersion.PPOCRV5, TaskType.REC, LangRec.KOREAN, ModelType.MOBILE)
    )
    path = cache_folder() / "engines" / Path(listed["model_dir"]).name
    if not path.exists():
        with downloading("rapidocr's bundled model cannot read ko, so its Korean model"):
            pooch.retrieve(listed["model_dir"], listed["SHA256"], path.name, path.parent)
    return path
