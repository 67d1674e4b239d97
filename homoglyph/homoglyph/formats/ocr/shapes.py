"""The shapes of PaddleOCR's, EasyOCR's and RapidOCR's results, live or saved. No other module tells them apart."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from homoglyph.formats.ocr.pieces import NO_BOX

_PADDLE_FIELDS = (
    *("input_path", "page_index", "rec_texts", "rec_scores", "rec_polys", "rec_boxes", "dt_polys"),
    *("text_word", "text_word_boxes"),
)


class LineShape(NamedTuple):
    """The keys or positions of a line's parts. `box` is None for a line that was read without detection."""

    box: str | int | None
    text: str | int
    confidence: str | int

    def parts(self, line: Any) -> tuple[Any, Any, Any]:
        """The outline, the text and the confidence of a line of this shape."""
        if self == _PADDLE_2:
            text, confidence = line[self.text]
            return line[self.box], text, confidence
        fields = line if isinstance(self.text, str) else dict(enumerate(line))
        return NO_BOX if self.box is None else fields[self.box], fields[self.text], fields.get(self.confidence)


_PADDLE_2 = LineShape(0, 1, 1)  # the text and the confidence are a pair
_PADDLE_RECOGNISER = LineShape(None, "rec_text", "rec_score")
_KEYED = (
    LineShape("box", "txt", "score"),  # RapidOCR
    LineShape("boxes", "text", "confident"),  # EasyOCR
    LineShape("points", "transcription", "score"),  # PaddleOCR's labels
)


def line_shape(line: Any) -> LineShape | None:
    """None if this is no line of a result."""
    match line:
        case {"rec_text": str()}:
            return _PADDLE_RECOGNISER
        case {}:
            return next((shape for shape in _KEYED if shape.box in line and shape.text in line), None)
        case [str(), Real()]:  # PaddleOCR 2 without detection
            return LineShape(None, 0, 1)
        case [str() | None, *_]:
            return None
        case [outline, [str(), _]] if not line_shape(outline):
            return _PADDLE_2
        case [_, str(), *_]:  # EasyOCR, and RapidOCR 1
            return LineShape(0, 1, 2)
    return None


def is_word_list(line: Any) -> bool:
    """A line of RapidOCR's saved `word_results`: the text, the confidence and the outline of each word."""
    match line:
        case [[str(), _, list()], *_]:
            return True
    return False


def is_rapid(value: Any) -> bool:
    """An output object of RapidOCR 2 or 3. A data frame has its columns as attributes too, but no such field."""
    return "txts" in getattr(value, "__dataclass_fields__", ())


def is_paddle_page(value: Any) -> bool:
    return isinstance(value, Mapping) and "rec_texts" in value


def unwrapped(value: Any) -> Any:
    """PaddleOCR 3's `.json` puts a result under "res"."""
    return value["res"] if isinstance(value, Mapping) and isinstance(value.get("res"), Mapping) else value


def as_saved(value: Any) -> Any:
    """A live result as it would be in a JSON file, without the images that it carries. Every line gets a box."""
    value = unwrapped(value)
    if is_rapid(value):
        boxes, texts = getattr(value, "boxes", None), value.txts or ()
        outlines = [NO_BOX] * len(texts) if boxes is None else boxes
        return _plain(list(zip(outlines, texts, value.scores if texts else (), strict=True)))
    if is_paddle_page(value):
        return {name: _plain(value[name]) for name in _PADDLE_FIELDS if name in value}
    if shape := line_shape(value):
        line = _plain(shape.parts(value) if shape.box is None else value)
        return [line] if shape == _PADDLE_RECOGNISER else line  # each of its results is of an image of its own
    match value:
        case tuple([list() | None as lines, None | [Real(), *_]]):  # RapidOCR 1 adds its timings
            return as_saved(lines)
        case [*items]:
            return list(map(as_saved, items))
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
