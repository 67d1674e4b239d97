"""Numbers, however they are written: 23, 二十三, 廿三, 二三, 貳拾參; 1,000,000, 百萬 and 100万."""

import re
from decimal import Decimal
from functools import lru_cache

_DIGIT_FORMS = ("0〇零○", "1一壹壱", "2二貳贰弐", "3三參叁参", "4四肆", "5五伍", "6六陸陆", "7七柒", "8八捌", "9九玖")
_DIGITS = str.maketrans(
    {form: forms[0] for forms in _DIGIT_FORMS for form in forms}
    | {"廿": "2十", "卄": "2十", "卅": "3十", "丗": "3十", "卌": "4十", ",": ""}
)
_SMALL_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "阡": 1000}
_LARGE_UNITS = {"万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8, "兆": 10**12}
_HAN = "".join(forms[1:] for forms in _DIGIT_FORMS) + "廿卄卅丗卌" + "".join([*_SMALL_UNITS, *_LARGE_UNITS])
_LONGEST = 24  # characters; a longer run is several numbers, or none

NUMBER = re.compile(f"(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|[0-9{_HAN}]){{1,{_LONGEST}}}")
DECIMAL = re.compile(f"(?:[0-9][0-9,]*\\.[0-9]+)?{NUMBER.pattern}|[0-9][0-9,]*\\.[0-9]+")
_PIECES = re.compile(r"[0-9]+(?:\.[0-9]+)?|.")
# Lot numbers: 3丁目2番地1号, 3の2の1 and 3-2-1 are one address.
_MARKS, _DASHES = "丁目|番地の?|番|[号號호]|번지", "[-のノ之ー−‐–—―]"
_LOT_MARK = re.compile(f"(?<=[0-9])(?:{_MARKS}|{_DASHES}(?=[0-9]))")
_LOT = re.compile(f"(?:{NUMBER.pattern}(?:{_MARKS}|{_DASHES}(?=[0-9{_HAN}])|-|(?=[条條線階段巷弄樓楼])|$))+")
_LOOSE_HYPHENS = re.compile("(?<=[0-9])-+(?![0-9])")


@lru_cache(1 << 16)
def value_of(numeral: str) -> Decimal:
    """The value of what `NUMBER` or `DECIMAL` matched."""
    total = group = digits = Decimal(0)
    for piece in _PIECES.findall(numeral.translate(_DIGITS)):
        if piece in _SMALL_UNITS:
            group, digits = group + (digits or 1) * _SMALL_UNITS[piece], Decimal(0)
        elif piece in _LARGE_UNITS:
            total, group, digits = total + (group + digits or 1) * _LARGE_UNITS[piece], Decimal(0), Decimal(0)
        else:
            digits = Decimal(piece)
    return total + group + digits


def in_digits(text: str) -> str:
    """`text` with every number in Arabic digits, and the parts of a lot number joined by hyphens."""
    digits, found = NUMBER.subn(lambda number: str(value_of(number[0])), text)
    return _LOOSE_HYPHENS.sub("", _LOT_MARK.sub("-", digits)) if found else text


def with_lot_numbers(address: str) -> str:
    """As `in_digits`, but the numerals in names of places, such as 千代田 and 三重, are left alone."""
    return _LOT.sub(lambda lot: in_digits(lot[0]), address)
