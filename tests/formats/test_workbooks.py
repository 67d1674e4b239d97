"""Workbooks. The files in workbooks/ are `firms_workbook()` as LibreOffice saves it:

soffice --headless --convert-to xls firms.xlsx; and likewise ods
"""

import contextlib
import random
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.comments import Comment

from homoglyph import HomoglyphError
from homoglyph.formats.ocr.rewriting import Revision, TextEdit
from homoglyph.formats.ocr.rewriting_tables import rewrite_table
from homoglyph.formats.readings import read_files
from homoglyph.formats.tables.files import read_table, text_column
from homoglyph.pages import Box

SAVED = Path(__file__).parent / "workbooks"
NEW_YEAR = 45292  # 1 January 2024, a Monday


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def firms_workbook():
    header = [["id", "名称", "所在地", None, "設立", "資本金"], [None, None, "県", "〒", None, "(千円)"]]
    rows = [[7, "山川商店", "北海道", 600001, NEW_YEAR, 12], [8, "大和  製鋼\n本店", None, 600001, NEW_YEAR, 12.5]]
    book = workbook(
        cover=[["About this file"]],
        north=[["会社一覧"], *header, *rows],
        south=[*header, [9, "琉球硝子", "沖縄県", 9000001, NEW_YEAR, 3]],
        old=[*header, [1, "旧商店"]],
    )
    book["old"].sheet_state = "hidden"
    for sheet, top in ((book["north"], 2), (book["south"], 1)):
        for area in (f"A{top}:A{top + 1}", f"B{top}:B{top + 1}", f"C{top}:D{top}", f"E{top}:E{top + 1}"):
            sheet.merge_cells(area)
        for row in sheet.iter_rows(min_row=top + 2):
            row[0].number_format, row[3].number_format = "000", r"000\-0000"
            row[4].number_format = '[$-411]ggge"年"m"月"d"日"'
    book["north"].merge_cells("A1:F1")
    book["north"].merge_cells("C4:C5")
    book["north"]["B4"].comment = Comment("To be checked", "")
    return book


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_every_format_gives_what_its_sheets_show(tmp_path, caplog, suffix):
    firms_workbook().save(tmp_path / "firms.xlsx")
    path = (tmp_path if suffix == ".xlsx" else SAVED) / f"firms{suffix}"
    assert read_table(path, columns=["名称", "県"]).to_pydict() == {
        "id": ["007", "008", "009"],
        "名称": ["山川商店", "大和  製鋼\n本店", "琉球硝子"],
        "県": ["北海道", "北海道", "沖縄県"],
        "所在地 〒": ["060-0001", "060-0001", "900-0001"],
        "設立": ["令和6年1月1日"] * 3,
        "資本金 (千円)": [12, 12.5, 3],
    }
    for said in ("hidden sheet 'old'", "not read the sheet 'cover'", "Read the sheets 'north', 'south'"):
        assert said in caplog.text


def shown(path, value, code, charset=0, **options):
    with xlsxwriter.Workbook(path, options) as book:
        style = book.add_format({"num_format": code, "font_charset": charset})
        sheet = book.add_worksheet()
        sheet.write("A1", "cell")
        sheet.write("A2", value, style)
    return read_table(path)["cell"][0].as_py()


@pytest.mark.parametrize(
    ("number", "charset", "expected"),
    [
        (31, 0, "2024年1月1日"),
        (31, 129, "2024년 01월 01일"),
        (57, 128, "R6.1.1"),
        (58, 128, "令和6年1月1日"),
        (57, 134, "2024年1月"),
        (58, 134, "1月1日"),
        (57, 136, "113/1/1"),
        (57, 0, date(2024, 1, 1)),
        (14, 128, date(2024, 1, 1)),
    ],
)
def test_excels_own_date_formats_follow_the_workbooks_language(tmp_path, number, charset, expected):
    assert shown(tmp_path / "a.xlsx", NEW_YEAR, number, charset) == expected


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (600001, "000-0000", "060-0001"),
        (600001, r"[<=999]000;[<=9999]000\-00;000\-0000", "060-0001"),
        (3, '0"丁目"', "3丁目"),
        (1234, "#,##0_);[Red](#,##0)", "1,234"),
        (0.125, "0.0%", "12.5%"),
        ("山川", '@"様"', "山川様"),
        (1234, "0_ ", 1234),
        (3.14159, "0.00", 3.14159),
        (1234567890123, "0.00E+00", 1234567890123),
        (NEW_YEAR, "yyyy-mm-dd", date(2024, 1, 1)),
        (NEW_YEAR + 0.5, "[$-F800]dddd, mmmm dd, yyyy", datetime(2024, 1, 1, 12)),
        (NEW_YEAR, "yyyy.m.d(aaa)", "2024.1.1(月)"),
        (NEW_YEAR, "[$-804]aaaa", "星期一"),
        (NEW_YEAR + 0.75, '上午/下午h"时"mm"分"', "下午6时00分"),
        (32515, '[$-411]gge"年"', "昭64年"),
        (32516, '[$-ja-JP-x-gannen]ggge"年"', "平成元年"),
        (NEW_YEAR, '[$-404]gge"年"', "民國113年"),
        (NEW_YEAR + 295, '[DBNum1][$-804]yyyy"年"m"月"d"日"', "二〇二四年十月二十二日"),
        (1.5, "[h]:mm", "36:00"),
        (10**9, "yyyy/m/d", 10**9),
    ],
)
def test_a_cell_is_as_shown_but_never_rounded(tmp_path, value, code, expected):
    assert shown(tmp_path / "a.xlsx", value, code) == expected


def test_dates_counted_from_1904(tmp_path):
    assert shown(tmp_path / "a.xlsx", date(2024, 1, 1), 58, 128, date_1904=True) == "令和6年1月1日"


def test_a_second_sheet_like_the_first_is_linked_too(tmp_path, run):
    sheets = {"a": [["id", "name"], [1, "山川商店"]], "b": [["Name", "note", "ID"], ["大和製鋼", "new", 2]]}
    workbook(**sheets).save(path := tmp_path / "a.xlsx")
    assert read_table(path).to_pydict() == {"id": [1, 2], "name": ["山川商店", "大和製鋼"], "note": ["", "new"]}
    assert "Read the sheets 'a', 'b'" in run("link", path, path, "--on", "name", "-o", tmp_path / "out.csv").stderr
    assert read_table(tmp_path / "out.csv")["name_right"].to_pylist() == ["山川商店", "大和製鋼"]


def test_an_unlike_sheet_with_the_column_is_named_and_fails_the_run(tmp_path, run):
    key = [["column", "meaning"], ["name", "the firm"], ["id", "its number"]]
    workbook(firms=[["id", "name"], [1, "山川商店"]], key=key).save(path := tmp_path / "a.xlsx")
    said = run("dedupe", path, "--on", "name", "-o", tmp_path / "out.csv", code=1).stderr
    assert "Did not read the sheet 'key'" in said
    assert read_table(tmp_path / "out.csv")["name"].to_pylist() == ["山川商店"]


def test_a_reading_on_two_sheets_is_corrected_in_place(tmp_path):
    header = ["page", "x0", "y0", "x1", "y1", "text"]
    book = workbook(a=[header, ["p1", 0, 0, 9, 9, "王"]], b=[["Volume 2"], header, [], ["p2", 0, 0, 9, 9, "女"]])
    book.save(path := tmp_path / "r.xlsx")
    revision = Revision({1: [TextEdit(0, "女", "安", Box(0, 0, 9, 9))]}, [])
    rewrite_table(read_files(path)[0], revision, None, new := tmp_path / "new.xlsx")
    assert text_column(read_table(new, columns=["text"]), "text", new) == ["王", "安"]
    assert openpyxl.load_workbook(new)["b"]["F4"].value == "安"


@pytest.mark.parametrize("name", ["firms.xls", "firms.ods"])
def test_a_damaged_workbook_gives_a_table_or_a_clear_error(tmp_path, name):
    rng, data, tables = random.Random(0), (SAVED / name).read_bytes(), []
    for _ in range(40):
        start = rng.randrange(len(data))
        (tmp_path / name).write_bytes(data[:start] + rng.randbytes(2) + data[start + rng.choice([2, 2, len(data)]) :])
        with contextlib.suppress(HomoglyphError):
            tables.append(read_table(tmp_path / name, columns=["名称"]))
    assert 0 < len(tables) < 40
