"""`homoglyph.wrap`."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from PIL import Image

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.ocr.retexting import texts_of, with_texts
from homoglyph.glyphs.space import load_space
from homoglyph.linking.correction import SAFE_PROBABILITY, correct
from homoglyph.linking.settings import Settings
from homoglyph.matching.strings import as_texts
from homoglyph.wrapping.book import Book, boxed_pages
from homoglyph.wrapping.inputs import given_images

Engine = TypeVar("Engine")
Read = Callable[..., Any]
_READING_METHODS = ("__call__", "predict", "predict_iter", "ocr", "readtext", "readtext_batched", "recognize")
_IMAGE_ARGUMENTS = ("img_content", "input", "img", "image", "img_cv_grey")


def wrap(
    engine: Engine,
    *,
    words: Iterable[str] | None = None,
    book: PathLike | None = None,
    min_probability: float = SAFE_PROBABILITY,
    workers: int | None = None,
    model: PathLike | None = None,
) -> Engine:
    """A PaddleOCR, EasyOCR or RapidOCR object that is called as before, and returns its own results, corrected.

    With `words`, a line becomes the word that it is with `min_probability` or more, as in `correct`. With `book`, a
    folder of images, a PDF or a TIFF, the first call also reads that whole book, and each page then gets the safe
    corrections of `flag`. With both, the book comes first. `engine` itself goes on as it was.
    """
    if words is None and book is None:
        raise HomoglyphError("Give the words or the book to correct against.")
    if isinstance(engine, type) or not any(hasattr(engine, name) for name in _READING_METHODS):
        raise HomoglyphError(f"Wrap an object made by PaddleOCR, EasyOCR or RapidOCR, not {engine!r:.60}.")
    if book is not None and not Path(book).exists():
        raise HomoglyphError(f"The book {book} does not exist.")
    listed = None if words is None else as_texts(words, "words")
    if listed == []:
        raise HomoglyphError("The list of words is empty.")
    settings = Settings(min_probability=min_probability, workers=workers, model=model)
    return cast(Engine, _Wrapped(engine, _Corrector(listed, None if book is None else Path(book), settings)))


class _Corrector:
    def __init__(self, words: list[str] | None, book_path: Path | None, settings: Settings) -> None:
        self._words, self._book_path, self._settings = words, book_path, settings
        self._book: Book | None = None

    def call(self, read: Read, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        images = self._prepare_book(read, arguments, options)
        result = read(*arguments, **options)
        if isinstance(result, Iterator):
            return (self._corrected(page, images) for page in result)
        return self._corrected(result, images)

    def _prepare_book(self, read: Read, arguments: tuple[Any, ...], options: dict[str, Any]) -> Iterator[Image.Image]:
        """Reads the book on the first call, with that call's options. Returns the call's own images."""
        if self._book_path is None:
            return iter(())
        name = next(filter(options.__contains__, _IMAGE_ARGUMENTS), "")
        images = list(given_images(arguments[0] if arguments else options.get(name)))
        others = {key: value for key, value in options.items() if key != name}

        def read_page(pixels: Any) -> Any:
            result = read(pixels, *arguments[1:], **others)
            return list(result) if isinstance(result, Iterator) else result

        if self._book is None:
            self._book = Book(self._book_path, read_page, load_space(self._settings.model), self._settings.workers)
        return iter(images)

    def _corrected(self, result: Any, images: Iterator[Image.Image]) -> Any:
        texts, settings = texts_of(result), self._settings
        if self._book is not None:
            texts = [text for page in boxed_pages(result) for text in self._book.correct(page, next(images))]
        if self._words is not None and texts:
            texts = correct(
                texts, self._words, min_probability=settings.threshold, workers=settings.workers, model=settings.model
            )
        return with_texts(result, texts)


class _Wrapped:
    """Everything but reading goes to the engine, the setting of attributes included."""

    def __init__(self, engine: Any, corrector: _Corrector) -> None:
        vars(self).update(__wrapped__=engine, _corrector=corrector)

    def __getattr__(self, name: str) -> Any:
        if "__wrapped__" not in vars(self):  # while it is being copied
            raise AttributeError(name)
        found = getattr(self.__wrapped__, name)
        if name not in _READING_METHODS:
            return found
        return wraps(found)(lambda *arguments, **options: self._corrector.call(found, arguments, options))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._corrector.call(self.__wrapped__, arguments, options)

    def __repr__(self) -> str:
        return f"homoglyph.wrap({self.__wrapped__!r})"
