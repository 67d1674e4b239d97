"""A spreadsheet's values as its number formats show them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, from_excel
from xlfmt import format_value

# Stands for the formats that follow the settings of whichever computer opens the file. Their cells come out as dates.
_SYSTEM_DATE = "[$-F800]"
_FOLLOWS_SYSTEM = re.compile(r"\[\$-(?:F[48]00|x-sys)", re.IGNORECASE)
# A file gives only the numbers of East Asian Excel's own formats. They differ by language, which shows in the
# character set of the workbook's fonts: Japanese, Korean, Simplified and Traditional Chinese.
_LONG_DATES, _SHORT_DATES = (28, 29, 51, 54, 58), (27, 36, 50, 57)
_LOCAL_FORMATS: dict[int, dict[tuple[int, ...], str]] = {
    128: {
        _SHORT_DATES: "[$-411]ge.m.d",
        _LONG_DATES: "[$-411]ggge年m月d日",
        (34, 52, 55): "yyyy年m月",
        (35, 53, 56): "m月d日",
    },
    129: {_SHORT_DATES: "yyyy年 mm月 dd日", _LONG_DATES: "mm-dd", (31,): "yyyy년 mm월 dd일"},
    134: {(*_SHORT_DATES, 52): "yyyy年m月", (*_LONG_DATES, 53): "m月d日"},
    136: {_SHORT_DATES: "[$-404]e/m/d", _LONG_DATES: "[$-404]e年m月d日"},
}
# The day on which each era began, and its names in the formats g, gg and ggg.
_JAPANESE_ERAS = (
    (date(2019, 5, 1), ("R", "令", "令和")),
    (date(1989, 1, 8), ("H", "平", "平成")),
    (date(1926, 12, 25), ("S", "昭", "昭和")),
    (date(1912, 7, 30), ("T", "大", "大正")),
    (date(1868, 1, 1), ("M", "明", "明治")),
)
_MINGUO = ((date(1912, 1, 1), ("民國", "民國", "中華民國")),)
_NO_ERA = (1, ("", "", ""))
_LITERAL = r'"[^"]*"|[\\_*].|\[[^\]]*\]'
_GENERAL = re.compile("General|G/標準|G/通用格式|G/표준", re.IGNORECASE)
_LANGUAGE_TAG = re.compile(r"\[\$(?:-[^\]]*)?\]")
# What xlfmt does not know: eras, the weekday in one character or in full, and points between the parts of a date.
_LOCAL_PART = re.compile(rf"{_LITERAL}|(g+|e+|a{{3,4}}|\.(?!0))", re.IGNORECASE)
_LANGUAGES = {"411": "ja", "412": "ko", "404": "zh-tw", "804": "zh-cn"}  # by Windows' numbers for them
_WEEKDAYS = {
    "ja": ("月火水木金土日", "{}曜日"),
    "ko": ("월화수목금토일", "{}요일"),
    "zh": ("一二三四五六日", "星期{}"),
}
_HAN_DIGITS = str.maketrans("0123456789", "〇一二三四五六七八九")


def builtin_formats(charsets: Iterable[int | None]) -> dict[int, str]:
    """The formats that a workbook gives by number alone, from the character sets of its fonts."""
    local = next((_LOCAL_FORMATS[charset] for charset in charsets if charset in _LOCAL_FORMATS), {})
    codes = BUILTIN_FORMATS | dict.fromkeys((14, 22, *range(27, 37), *range(50, 59)), _SYSTEM_DATE)
    return codes | {31: "yyyy年m月d日"} | {number: code for numbers, code in local.items() for number in numbers}


def shown(value: Any, code: str, epoch: datetime) -> Any:
    """What a cell shows in the number format `code`: its text, or its value where `value_or_text` keeps that."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if code in ("General", "@") or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _text(value, code, epoch) if re.search('@["\\\\]|(?:"|\\\\.)@', code) else value
    try:
        if not _is_date(code):
            return value_or_text(value, _text(value, code, epoch))
        moment = from_excel(value, epoch) if isinstance(value, int | float) else value
        if _FOLLOWS_SYSTEM.search(code):
            return _without_midnight(moment)
        if isinstance(moment, date):
            code = _LOCAL_PART.sub(lambda part: f'"{_local(part[1], code, moment)}"' if part[1] else part[0], code)
        text = _text(value, code, epoch)
        return value_or_text(moment, re.sub(r"\d+", _han_numeral, text) if "[DBNum1]" in code else text)
    except (ValueError, ArithmeticError):  # such as a number beyond the calendar, for which the sheet shows ####
        return value


def _text(value: Any, code: str, epoch: datetime) -> str:
    """Without the padding that lines cells up. xlfmt knows English keywords only, and no language tags."""
    english = _LANGUAGE_TAG.sub("", _GENERAL.sub("General", code)).replace("上午/下午", "AM/PM")
    text = str(format_value(value, english, date1904=epoch == MAC_EPOCH)).strip()
    return text.replace("AM", "上午").replace("PM", "下午") if "上午/下午" in code else text


def value_or_text(value: Any, text: str) -> Any:
    """`text`, unless it is only the plain spelling of `value`, or has rounded some of a number's digits away."""
    value = _without_midnight(value)
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, int | float):
        digits = f"{abs(value):.14e}".partition("e")[0].replace(".", "").strip("0")  # a sheet keeps 15
        if digits not in re.sub(r"\D", "", text) or "E+" in text:
            return value
    return value if text == str(value) else text


def _without_midnight(value: Any) -> Any:
    return value.date() if isinstance(value, datetime) and value.time() == time() else value


@lru_cache(maxsize=1024)
def _is_date(code: str) -> bool:
    parts = re.sub(_LITERAL, "", _GENERAL.sub("", code))
    return bool(_FOLLOWS_SYSTEM.search(code) or re.search("[ymdhsg]|aaa|e(?![-+])", parts, re.IGNORECASE))


def _local(part: str, code: str, moment: date) -> str:
    """The text of one `_LOCAL_PART` of the format `code`."""
    tag = re.search(r"\[\$-\w*?(411|412|404|804|ja|ko|zh-tw|zh)", code.lower())
    language = _LANGUAGES.get(tag[1], tag[1]) if tag else "ja" * ("g" in re.sub(_LITERAL, "", code).lower())
    eras = _JAPANESE_ERAS if language == "ja" else _MINGUO if language == "zh-tw" else ()
    first_year, names = next(
        ((day.year, names) for day, names in eras if moment.toordinal() >= day.toordinal()), _NO_ERA
    )
    match part[0].lower():
        case "g":
            return names[min(len(part), 3) - 1]
        case "e":
            year = moment.year - first_year + 1
            return "元" if year == 1 and "gannen" in code else f"{year:0{len(part)}}"
        case "a":
            days, in_full = _WEEKDAYS[language[:2] or "ja"]
            return (in_full if len(part) == 4 else "{}").format(days[moment.weekday()])
    return part


def _han_numeral(digits: re.Match[str]) -> str:
    """A year digit by digit; a month, day or hour with 十."""
    tens, ones = divmod(int(digits[0]), 10)
    spelled = f"{tens if tens > 1 else ''}十{ones or ''}" if 0 < tens < 10 else str(int(digits[0]))
    return spelled.translate(_HAN_DIGITS)
