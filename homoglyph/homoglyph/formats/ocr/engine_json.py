"""What PaddleOCR, EasyOCR, RapidOCR, NDLOCR and Google Vision return, once saved as JSON."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from homoglyph.formats.ocr.pieces import (
    NO_BOX,
    DraftLine,
    DraftPage,
    Fault,
    Piece,
    box_around,
    finest,
    number,
    page_size,
    share,
    space,
)
from homoglyph.formats.ocr.shapes import is_paddle_page, is_word_list, line_shape
from homoglyph.pages import Box, Glyph

Result = TypeVar("Result")
_VISION_KEYS = {"responses", "fullTextAnnotation", "full_text_annotation", "textAnnotations", "text_annotations"}


def read_engine_json(value: Any) -> list[DraftPage]:
    """The engines' shapes do not overlap, so each part is read by its shape."""
    if value in (None, [], {}):
        return [DraftPage([])]
    if isinstance(value, dict) and "res" in value:
        return read_engine_json(value["res"])
    if is_paddle_page(value):
        return _each([value], "result", _paddle_page)
    if isinstance(value, dict) and "contents" in value:
        return _each([value], "result", _ndlocr_page)
    if isinstance(value, dict) and _VISION_KEYS & value.keys():
        return [page for pages in _each([value], "answer", _vision) for page in pages]
    if _line_reader(value) and isinstance(value, dict):
        return read_engine_json([value])
    if isinstance(value, list) and (reader := next(filter(None, map(_line_reader, value)), None)):
        return [DraftPage([DraftLine(None, pieces) for pieces in _each(value, "text line", reader)])]
    if isinstance(value, list):
        return [page for pages in _each(value, "item", read_engine_json) for page in pages]
    raise Fault("not the output of PaddleOCR, EasyOCR, RapidOCR, NDLOCR or Google Vision")


def _each(values: Any, name: str, read: Callable[[Any], Result]) -> list[Result]:
    if not isinstance(values, list):
        raise Fault(f"expected a list of {name}s")
    results = []
    for position, value in enumerate(values, 1):
        try:
            results.append(read(value))
        except Fault as fault:
            raise Fault(f"{name} {position}: {fault}") from None
        except KeyError as error:
            raise Fault(f"{name} {position}: it has no {error}") from None
        except (AttributeError, IndexError, TypeError, ValueError):
            raise Fault(f"{name} {position}: not shaped as the engine writes it") from None
    return results


def _line_reader(line: Any) -> Callable[[Any], list[Piece]] | None:
    if is_word_list(line):
        return lambda line: [_piece(box, text, confidence) for text, confidence, box in line]
    if (shape := line_shape(line)) and shape.box is not None:
        return lambda line: [_piece(*shape.parts(line))]
    return None


def _piece(outline: Any, text: Any, confidence: Any = None) -> Piece:
    if not isinstance(text, str):
        raise Fault(f"expected text, not {str(text)[:40]}")
    flat = [value for point in outline for value in (point if isinstance(point, Sequence) else [point])]
    return Piece(Glyph(text, box_around(flat), share(confidence)))


def _paddle_page(result: dict[str, Any]) -> DraftPage:
    texts = result["rec_texts"]
    # dt_polys also holds the lines that were dropped for their low score.
    outlines = result.get("rec_polys") or result.get("rec_boxes") or result.get("dt_polys", [])
    rows = list(zip(outlines, texts, result.get("rec_scores") or [None] * len(texts), strict=True))
    lines = [[piece] for piece in _each(rows, "text line", lambda row: _piece(*row))]
    if len(result.get("text_word", ())) == len(lines) > 0:
        for line, words, boxes in zip(lines, result["text_word"], result["text_word_boxes"], strict=True):
            parts = [_piece(box, word, line[0].glyph.confidence) for box, word in zip(boxes, words, strict=False)]
            line[:] = finest(line[0], parts)
    image, index = result.get("input_path"), result.get("page_index")
    if image and index is not None:
        image = f"{image.rpartition('.')[0]}_{int(number(index)) + 1:04}.pdf"
    return DraftPage([DraftLine(None, pieces) for pieces in lines], image and str(image))


def _ndlocr_page(result: dict[str, Any]) -> DraftPage:
    """Its confidence is the layout model's, and says nothing of the text."""
    listed = [line for block in result["contents"] for line in block]
    pieces = _each(listed, "text line", lambda line: _piece(line["boundingBox"], line["text"]))
    image = result.get("imginfo", {})
    size = page_size(image.get("img_width"), image.get("img_height"))
    return DraftPage([DraftLine(None, [piece]) for piece in pieces], str(image.get("img_name", "")), size)


def _field(message: dict[str, Any], name: str, default: Any) -> Any:
    """Google's REST API spells names in camel case, and its Python client with underscores."""
    return message.get(name) or message.get("".join(f"_{c.lower()}" if c.isupper() else c for c in name)) or default


def _vision(response: dict[str, Any]) -> list[DraftPage]:
    """An answer holds one for each image or file, and a file's one for each page, with the page's number."""
    if failure := _field(response, "error", {}).get("message"):
        raise Fault(f"Google Vision answered with an error: {failure}")
    if "responses" in response:
        return [page for pages in _each(response["responses"], "response", _vision) for page in pages]
    context = _field(response, "context", {})
    position = _field(context, "pageNumber", None)
    in_pdf = position and (str(context.get("uri", "")), int(number(position)))
    return [page._replace(in_pdf=in_pdf) for page in _vision_pages(response)]


def _vision_pages(response: dict[str, Any]) -> list[DraftPage]:
    if pages := _field(response, "fullTextAnnotation", {}).get("pages"):
        return _each(pages, "page", _vision_page)
    others = [key for key, value in response.items() if value and key not in ("context", "error")]
    if others and not _VISION_KEYS & response.keys():  # a blank page's response is empty
        raise Fault(f"it holds {others[0]}, and no answer to a request for text")
    whole, *words = _field(response, "textAnnotations", [{"description": ""}])
    parts = [Piece(Glyph(word["description"] + "", _vision_box(_field(word, "boundingPoly", {})))) for word in words]
    text = Glyph(whole["description"].strip(), _vision_box(_field(whole, "boundingPoly", {})))
    lines = [DraftLine(None, [])]
    for piece in finest(Piece(text), parts) if text.text else []:
        if piece.glyph.text == "\n":
            lines.append(DraftLine(None, []))
        else:
            lines[-1].pieces.append(piece)
    return [DraftPage(lines)]


def _vision_page(page: dict[str, Any]) -> DraftPage:
    size = page_size(page.get("width"), page.get("height"))
    lines = []
    for paragraph in (each for block in page.get("blocks", []) for each in block.get("paragraphs", [])):
        after = "LINE_BREAK"
        for word in paragraph.get("words", []):
            for symbol in word.get("symbols", []):
                outline = _field(symbol, "boundingBox", None) or _field(word, "boundingBox", {})
                piece = Piece(Glyph(symbol["text"] + "", _vision_box(outline, size), share(symbol.get("confidence"))))
                if after in ("EOL_SURE_SPACE", "HYPHEN", "LINE_BREAK", 3, 4, 5):
                    lines.append(DraftLine(None, []))
                elif after in ("SPACE", "SURE_SPACE", 1, 2):
                    lines[-1].pieces.append(space(lines[-1].pieces[-1], piece))
                lines[-1].pieces.append(piece)
                found = _field(_field(symbol, "property", {}), "detectedBreak", {})
                after = found.get("type", found.get("type_"))
    return DraftPage(lines, size=size)


def _vision_box(outline: dict[str, Any], size: tuple[int, int] | None = None) -> Box:
    """A coordinate of 0 is left out. Those of a PDF are shares of the page."""
    width, height = (1, 1) if outline.get("vertices") else size or (1, 1)
    points = outline.get("vertices") or _field(outline, "normalizedVertices", [])
    flat = [number(point.get(axis, 0)) * scale for point in points for axis, scale in (("x", width), ("y", height))]
    return box_around(flat) if flat else NO_BOX
