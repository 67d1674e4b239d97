"""Years, dates and amounts as directories print them: 大正十二年, 民國38.4.1, 1923-04-01, ¥1,500, 150萬圓."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from homoglyph.linking.calibrated.numerals import DECIMAL, NUMBER, value_of
from homoglyph.text.variants import fold

# The Western year before each era's first.
_ERAS = {
    spelled: start
    for names, start in {
        "明治 明 M": 1867,
        "大正 大 T": 1911,
        "昭和 昭 S 소화": 1925,
        "平成 平 H": 1988,
        "令和 令 R": 2018,
        "中華民國 民國 民": 1911,
        "光緒": 1874,
        "宣統": 1908,
        "康德": 1933,
        "檀紀 단기": -2333,
        "西元 西曆 公元 서기": 0,
    }.items()
    for spelled in fold(names).split()
}
_FIRST_YEAR, _LAST_YEAR = 1500, 2100
_DATE = re.compile(
    f"(?P<era>{'|'.join(sorted(_ERAS, key=len, reverse=True))})?\\.?(?P<year>元|{NUMBER.pattern})"
    f"(?:[年년./、・-](?:(?P<month>{NUMBER.pattern})(?:[月월./、・-](?:(?P<day>{NUMBER.pattern})[日일.]?)?)?)?)?",
    re.IGNORECASE,
)
_TIME = re.compile(r"T?[0-9]{2}:[0-9]{2}(?::[0-9.]+)?(?:Z|[+-][0-9:]+)?$")
_AMOUNT = re.compile(
    f"(?:[金¥$₩]|NT\\$|新[台臺]幣)?(?P<minus>[-−△▲])?(?P<number>{DECIMAL.pattern})[円圓圆元원人名株股]?[也整]?"
)
_KOREAN_UNITS = str.maketrans("십백천만억", "十百千萬億")
MONTH, YEAR = 31, 12 * 31  # in days, near enough to tell how far apart two dates are


class Value(NamedTuple):
    """`digits` are equal for equal values. `position` tells how far apart two are: years, days, or log amounts."""

    digits: str
    position: float


def _date_parts(cell: str) -> list[int]:
    """The year, and the month and day as far as they are given. Empty if `cell` is no date."""
    if not (found := _DATE.fullmatch(fold(_TIME.sub("", cell).removesuffix(".0")))):
        return []
    year, *rest = (1 if part == "元" else int(value_of(part)) for part in found.group("year", "month", "day") if part)
    year += _ERAS[found["era"].upper()] if found["era"] else 0
    possible = _FIRST_YEAR <= year <= _LAST_YEAR and all(
        1 <= n <= most for n, most in zip(rest, (12, 31), strict=False)
    )
    return [year, *rest] if possible else []


def year_in(cell: str) -> Value | None:
    parts = _date_parts(cell)
    return Value(str(parts[0]), parts[0]) if parts else None


def date_in(cell: str) -> Value | None:
    """A year alone is no date."""
    if len(parts := _date_parts(re.sub("^([0-9]{4})([0-9]{2})([0-9]{2})$", r"\1-\2-\3", cell))) < 2:
        return None
    year, month, day = [*parts, MONTH // 2][:3]
    return Value("".join(f"{part:02}" for part in parts), year * YEAR + month * MONTH + day)


def amount_in(cell: str) -> Value | None:
    if not (found := _AMOUNT.fullmatch(cell.translate(_KOREAN_UNITS))):
        return None
    amount = value_of(found["number"]) * (-1 if found["minus"] else 1)
    return Value(f"{amount.normalize():f}", math.asinh(amount))


Parser = Callable[[str], Value | None]
