"""Changing the text of an engine's result, and nothing else about it."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from homoglyph.formats.ocr.shapes import is_paddle_page, is_rapid, line_shape


def texts_of(result: Any) -> list[str]:
    """The text of each line, in the engine's order."""
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    _changed(result, note)
    return texts


def with_texts(result: Any, texts: Iterable[str]) -> Any:
    """`result` with these in place of `texts_of(result)`.

    Objects and mappings are changed in place, because a copy of PaddleOCR's would still save the original's text.
    """
    remaining = iter(texts)
    return _changed(result, lambda _: next(remaining))


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    shape = line_shape(value)
    key = shape.text if shape else None
    if isinstance(value, str):  # EasyOCR with detail=0
        return change(value)
    if isinstance(value, list | tuple):
        items = (_changed(item, change) if key in (None, k) else item for k, item in enumerate(value))
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    if isinstance(value, MutableMapping) and key is not None:
        value[key] = change(value[key])
    elif isinstance(value, MutableMapping) and is_paddle_page(value):
        old, value["rec_texts"] = value["rec_texts"], _changed(value["rec_texts"], change)
        if value.get("text_word"):
            value["text_word"] = list(map(_respelled, value["text_word"], old, value["rec_texts"]))
    elif is_rapid(value) and value.txts:
        old, value.txts = value.txts, _changed(value.txts, change)
        if len(value.word_results) == len(old):
            value.word_results = tuple(map(_boxed_words, value.word_results, old, value.txts))
    return value


def _boxed_words(words: Any, old: str, new: str) -> Any:
    """One line of RapidOCR's `word_results`: (text, score, box) for each word, if those were asked for."""
    if old == new or not isinstance(words, list | tuple) or not all(isinstance(word, tuple) for word in words):
        return words
    texts = _respelled([word[0] for word in words], old, new)
    return type(words)((text, *word[1:]) for text, word in zip(texts, words, strict=True))


def _respelled(words: Sequence[str], old: str, new: str) -> list[str]:
    """The words of the line `old`, once it reads `new`. An added character joins the word before it."""
    parts, added = list(old), [""] * (len(old) + 1)
    for edit in Levenshtein.editops(old, new):
        if edit.tag == "insert":
            added[edit.src_pos] += new[edit.dest_pos]
        else:
            parts[edit.src_pos] = new[edit.dest_pos] if edit.tag == "replace" else ""
    respelled: list[str] = []
    end = 0
    for word in words:
        start = max(old.find(word, end), end)
        before, end = end, min(start + len(word), len(old))
        inside = (parts[k] + added[k + 1] for k in range(before, end))
        respelled.append((added[0] * (not respelled) + "".join(inside)).strip() or word * word.isspace())
    return respelled
