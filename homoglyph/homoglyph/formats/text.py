"""Turning a user's file into text."""

import codecs
import gzip
import io
import json
import logging
import zlib
from itertools import islice
from pathlib import Path
from typing import Any

from chardetng_py import EncodingDetector

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.limits import MAX_BYTES, check_limit

log = logging.getLogger("homoglyph")

_SAMPLE_LINES = 2000  # that are not plain ASCII. More tell the detector nothing, and it reads slowly.
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Everyday names, and Python's codec for what Windows means by each. Its codecs of those names lack 髙, 镕 and 똠.
_CODECS = {
    "utf_8": "utf-8",
    **dict.fromkeys(("shift_jis", "shiftjis", "sjis", "windows_31j"), "cp932"),
    **dict.fromkeys(("euc_jp", "eucjp"), "euc_jis_2004"),
    **dict.fromkeys(("iso_2022_jp", "iso2022_jp", "jis"), "iso2022_jp_ext"),
    **dict.fromkeys(("gb2312", "gbk", "gb18030", "cp936", "euc_cn"), "gb18030"),
    **dict.fromkeys(("big5", "big_5"), "cp950"),
    **dict.fromkeys(("euc_kr", "euckr", "ks_c_5601_1987", "windows_949"), "cp949"),
}
_ADVICE = (
    "Save it as UTF-8, or name its encoding with --encoding: Shift-JIS, EUC-JP, GBK, Big5, EUC-KR, UTF-16LE or another."
)


def read_bytes(path: Path) -> bytes:
    """All of a file that is small enough to hold in memory, unpacked if its name ends in .gz."""
    check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        with gzip.open(path) as stream:
            check_limit(path, stream.seek(MAX_BYTES + 1), MAX_BYTES, "bytes once unpacked")  # seeking keeps nothing
            stream.seek(0)
            return stream.read()
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise HomoglyphError(f"{path} is not a gzip file, or is damaged: {error}") from None


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The file's text, without a byte-order mark. Line ends are left as they are."""
    return decode(read_bytes(Path(path)), path, encoding)


def split_lines(text: str) -> list[str]:
    """Lines ended the Unix, Windows or old Mac way. Unlike `str.splitlines`, no other character ends one."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def parse_json(text: str, source: PathLike, *, first_line: int = 1) -> Any:
    """The value in `text`, which starts at `first_line` of `source`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise HomoglyphError(f"{source} is empty.") from None
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        near = text[max(error.pos - 12, 0) : error.pos + 12]
        raise HomoglyphError(f"{source}, {place}: not valid JSON near {near!r}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise HomoglyphError(f"{source}, line {first_line}: JSON nested too deeply, or a number too long.") from None


def decode(data: bytes, source: PathLike, encoding: str | None = None) -> str:
    """`data` as text, in the codec that `codec_of` gives. `source` is named in messages."""
    codec = codec_of(data, source, encoding)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        fault = "is cut in the middle of a character." if error.end == len(data) else f"is not {codec} text. {_ADVICE}"
        raise HomoglyphError(f"{source}, line {line}: the file {fault}") from None
    if (
        "\0" in text[: text.find("\n") + 2 if "\n" in text else None]
    ):  # further down, NUL is padding that a database has left
        raise HomoglyphError(f"{source} has a NUL byte in its first line, so it is not {codec} text. {_ADVICE}")
    return text.removeprefix("\ufeff")


def codec_of(data: bytes, source: PathLike, encoding: str | None = None) -> str:
    """The codec for a file that is, or begins with, `data`. Any but UTF-8 is logged.

    `encoding` stands in for a detected legacy encoding only, since one run's files are often UTF-8 and legacy mixed.
    """
    named = _codec_named(encoding) if encoding else None
    detector = EncodingDetector()
    sample = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), _SAMPLE_LINES)) or data
    detector.feed(sample, last=False)  # so that UTF-8 which is cut short is still UTF-8
    detected = _CODECS.get(_spelling(detector.guess(tld=None, allow_utf8=True)))
    marked = next((codec for mark, codec in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    is_utf8 = detected == "utf-8" and b"\0" not in data[:2]  # Latin letters in UTF-16 are valid UTF-8 too
    codec = marked or (named if named and not is_utf8 else detected)
    if not codec:
        raise HomoglyphError(f"{source} is not valid UTF-8, and its encoding cannot be told. {_ADVICE}")
    if codec != "utf-8":
        log.warning(f"Read {source} as {codec}." + ("" if marked or named else " If that is wrong, give --encoding."))
    return codec


def _codec_named(name: str) -> str:
    try:
        "".encode(codec := _CODECS.get(_spelling(name), name))
    except LookupError:
        raise HomoglyphError(f"{name!r} is not an encoding. Try Shift-JIS, EUC-JP, GBK, Big5 or EUC-KR.") from None
    return codecs.lookup(codec).name


def _spelling(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
