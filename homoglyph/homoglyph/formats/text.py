"""Turning a user's file into text."""

import json
import re
from pathlib import Path
from typing import Any

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.formats.limits import MAX_BYTES, check_limit

_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")
# These three share one range of bytes, and chardet often takes a list of names in one for another. Firefox's detector
# errs on other files than chardet does, so where it names one of them, the two must agree.
_CONFUSABLE = {"euc-jp": "euc_jis_2004", "gbk": "gb18030", "euc-kr": "cp949"}
_SECOND_OPINION_BYTES = 1 << 20
# The detector knows only Hong Kong's Big5, whose table differs from that of Windows in these marks.
_AS_WINDOWS_BIG5 = str.maketrans("•､‾∼♁☉¥¢£￭", "‧﹑¯～⊕⊙￥￠￡▓")
_DECLARED = {
    **dict.fromkeys(("shift-jis", "windows-31j", "cp932"), "cp932"),
    **dict.fromkeys(("gb2312", "gbk", "gb18030"), "gb18030"),
    **dict.fromkeys(("euc-kr", "cp949"), "cp949"),
    **dict.fromkeys(("iso-8859-1", "windows-1252"), "cp1252"),
    "big5": "cp950",
    "euc-jp": "euc_jis_2004",
}
_NOT_ASCII = "[^\0-\x7f]"


def read_bytes(path: Path) -> bytes:
    """All of a file that is small enough to hold in memory."""
    check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
    return path.read_bytes()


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


def known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise HomoglyphError(f"{name!r} is not an encoding. Try utf-8, cp932, gb18030, cp950 or cp949.") from None
    return name


def decode(data: bytes, source: PathLike, encoding: str | None = None) -> str:
    """`data` as text, in `encoding` or else the one detected. `source` is named in errors."""
    try:
        if encoding:
            text = data.decode(known_encoding(encoding))
        else:
            text = _as_utf8(data) or _as_declared(data) or _as_detected(data, source)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HomoglyphError(f"{source}, line {line}: not {error.encoding} text. Check --encoding.") from None
    return text.removeprefix("\ufeff")


def _as_utf8(data: bytes) -> str | None:
    """The usual case, for which loading the detector would take longer than the job."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    is_utf16 = "\0" in text[:2] or text[:64].count("\0") > 8
    # A word or two of GBK can be valid UTF-8 by chance: 溪山 comes out as Ϫɽ.
    is_gbk = (
        not re.search("[^\0-\u07ff]", text)
        and re.search(_NOT_ASCII * 2, text)
        and "\ufffd" not in data.decode("gb2312", "replace")
    )
    return None if is_utf16 or is_gbk else text


def _as_declared(data: bytes) -> str | None:
    """XML in the legacy encoding that it declares, read as Windows extends it."""
    declared = re.match(rb"""<\?xml[^>]*encoding=["']([\w-]+)""", data)
    codec = declared and _DECLARED.get(declared[1].decode().lower().replace("_", "-"))
    return data.decode(codec) if codec else None


def _as_detected(data: bytes, source: PathLike) -> str:
    if not data:
        return ""
    import chardet
    import chardetng_py

    encoding = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data), compat_names=False, no_match_encoding=None
    )["encoding"]
    second = _CONFUSABLE.get(chardetng_py.detect(data[: data.find(b"\n", _SECOND_OPINION_BYTES) + 1 or None]).lower())
    if encoding and (encoding.startswith("utf") or second in (None, encoding)):
        text = data.decode(encoding)
        # One or two characters are too few to judge by.
        if encoding.startswith("utf") or len(text) - len(text.encode("ascii", "ignore")) > 2:
            return text.translate(_AS_WINDOWS_BIG5) if encoding == "big5hkscs" else text
    raise HomoglyphError(
        f"Cannot tell the encoding of {source}. If it is text, save it as UTF-8 or name its encoding with --encoding "
        "(cp932 or euc_jp for Japanese, gb18030 for Simplified, cp950 for Traditional, cp949 for Korean)."
    )
