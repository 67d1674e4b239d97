import contextlib
import csv
import gzip
import io
import random
from datetime import date

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import homoglyph
from homoglyph import HomoglyphError
from homoglyph.formats.ocr.rewriting import Revision, TextEdit
from homoglyph.formats.ocr.rewriting_tables import rewrite_table
from homoglyph.formats.readings import read_files
from homoglyph.formats.tables.files import (
    WRITTEN_SUFFIXES,
    find_column,
    read_table,
    text_column,
    write_csv,
    write_table,
)
from homoglyph.pages import Box

CLEAN = {"id": ["007", "8"], "name": ["NA", "山川商店"]}
NAMES = {
    "gbk": ["北京华光机械有限公司", "上海东方贸易公司", "广州南海电器厂"],
    "cp950": ["大同機械股份有限公司", "臺灣東方貿易公司", "高雄南海電器行"],
    "cp949": ["똠방상사", "한국동방무역", "서울남해전기"],
    "cp932": ["㈱髙野屋", "山川商店", "スズキ製鋼"],
}


@pytest.fixture
def read(tmp_path):
    def call(text, name="table.csv", encoding="utf-8", columns=("name",)):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name, columns=columns).to_pydict()

    return call


@pytest.mark.parametrize("legacy", NAMES)
def test_every_encoding_gives_what_utf8_gives(read, legacy):
    text = "id,name\r\n" + "".join(f"{k},{name}\r\n" for k, name in enumerate(NAMES[legacy]))
    for encoding in (legacy, "utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert read(text, encoding=encoding) == {"id": ["0", "1", "2"], "name": NAMES[legacy]}, encoding


@pytest.mark.parametrize("columns", [(), ("NAME",)])
@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,NA\n8,山川商店",
        "id,name\r007,NA\r8,山川商店\r\r",
        "id;name\n007;NA\n8;山川商店\n",
        "id\tname\n007\tNA\n8\t山川商店\n",
        "sep=;\nid;name\n007;NA\n8;山川商店\n",
        "会社一覧,\n,\nid,name\n007,NA\n8,山川商店\n",
        "会社一覧\n\nid,name\n007,NA\n\n  \n8,山川商店\n,\n",
        "id ,name ,\n007,NA,\n8,山川商店,\n",
        'id, name\n007, NA\n8, "山川商店"\n',
        '"id","name"\n"007","NA"\n"8","山川商店"\n',
    ],
)
def test_tables_as_people_save_them(read, text, columns):
    assert read(text, columns=columns) == CLEAN


def test_a_blank_name_keeps_its_row(read):
    assert read("name\n山\n\n川\n\n") == {"name": ["山", "", "川"]}
    assert read("id,name\n1\n2,川\n") == {"id": ["1", "2"], "name": ["", "川"]}


def test_a_list_of_names_needs_no_header(read):
    assert read('山川, 商店\n"大和\n', "list.txt") == {"name": ["山川, 商店", '"大和']}
    assert read("name\n山川\n", "list.txt") == {"name": ["山川"]}
    assert read("id\tname\r\n007\tNA\r\n8\t山川商店\r\n", "excel.txt", "utf-16") == CLEAN


def test_quotes_in_tsv_are_text_unless_a_spreadsheet_wrote_them(read):
    assert read('id\tname\n1\t"\n2\t山\n3\t"\n', "a.tsv")["name"] == ['"', "山", '"']
    assert read('id\tname\n1\t"山"\n', "a.tsv")["name"] == ['"山"']
    assert read('id\tname\n1\t"""山"""\n2\t"a,b"\n', "a.tsv")["name"] == ['"山"', "a,b"]
    assert read('id\tname\n1\t"山\n川"\n', "a.tsv")["name"] == ["山\n川"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'id,name\n1,山\n2,"川\n3,田\n', "line 3: a cell opens with a quotation mark"),
        ("a.csv", "id,name\n1,山\n2,川,田\n3,林\n", "line 3: 3 cells under a header of 2"),
        ("a.csv", "name,name\n1,2\n", "2 columns named 'name'"),
        ("a.csv", "\n", "is empty"),
        ("a.csv", "```csv\nid,name\n```", "code fence"),
        ("a.jsonl", '{"name": "山"}\n{"name": }\n', "line 2, column 10"),
        ("a.jsonl", "[1]\n", "line 1: expected an object"),
        ("a.xlsx", "id,name", "not an .xlsx workbook"),
        ("a.parquet", "id,name", "not a Parquet file"),
        ("a.xls", "id,name", "not an .xls workbook"),
        ("a.ods", "PK", "not an .ods workbook"),
        ("a.dta", "id,name", "not a Stata file"),
        ("a.csv.gz", "id,name", "not a gzip file"),
        ("a.numbers", "id,name", "Save it as one of"),
    ],
)
def test_a_fault_names_its_file_and_cause(read, name, text, message):
    with pytest.raises(HomoglyphError, match=f"{name}.*{message}"):
        read(text, name)


def test_columns_are_found_in_any_case_and_width():
    assert find_column(["id", "Ｎａｍｅ"], "name ", "a.csv") == "Ｎａｍｅ"
    assert find_column(["Name", "name"], "name", "a.csv") == "name"
    with pytest.raises(HomoglyphError, match=r"a\.csv has no column 'firm'.*'id', 'name'"):
        find_column(["id", "name"], "firm", "a.csv")


def test_a_workbook_with_a_cover_sheet_a_title_and_padded_ids(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    for row in (["会社一覧"], [], ["id", "name"], [7, "NA"], [], [8, "山川商店"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", columns=["name"]).to_pydict() == CLEAN


def test_cells_that_have_only_a_format_add_nothing(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "name", "山川商店"
    book.active["XFD5000"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").to_pydict() == {"name": ["山川商店"]}


@pytest.mark.parametrize(
    ("text", "columns", "names"),
    [
        ("id,名称,所在地,\n,,県,市\n", ["名称"], ["id", "名称", "所在地 県", "所在地 市"]),
        ("id,名称,所在地,\n,,県,市\n", ["名称", "市"], ["id", "名称", "所在地 県", "市"]),
        ("一覧,,,\nid,名称,所在地,\n,,県,市\n", [], ["id", "名称", "所在地 県", "所在地 市"]),
        ("売主,,買主,\n名称,住所,名称,住所\n", [], ["売主 名称", "売主 住所", "買主 名称", "買主 住所"]),
        ("一覧,,2024年,\nid,名称,県,市\n", ["名称"], ["id", "名称", "県", "市"]),
    ],
)
def test_two_header_rows_lose_no_heading(read, text, columns, names):
    assert read(f"{text}1,山川,岩手,盛岡\n", columns=columns) == dict(
        zip(names, (["1"], ["山川"], ["岩手"], ["盛岡"]), strict=True)
    )


def test_a_first_row_with_gaps_is_no_second_header(read):
    assert read("id,name,\n,山川,note\n2,大和,\n")["name"] == ["山川", "大和"]
    assert read(",name,city\n0,,\n1,大和,盛岡\n")["name"] == ["", "大和"]


def test_empty_rows_can_keep_their_places(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,confidence\n山,1\n,\n川,1\n,\n", "utf-8")
    assert read_table(path, keep_empty_rows=True)["text"].to_pylist() == ["山", "", "川", ""]


def test_a_long_table_keeps_every_row(read):
    ids = [str(k) for k in range(140_000)]
    assert read("id,name\n" + "".join(f"{k},山\n" for k in ids)) == {"id": ids, "name": ["山"] * len(ids)}


@pytest.mark.parametrize(("name", "separator"), [("a.csv.gz", ","), ("A.TSV.GZ", "\t")])
def test_a_gzipped_table(tmp_path, name, separator):
    (path := tmp_path / name).write_bytes(gzip.compress("id,name\n007,NA\n8,山川商店".replace(",", separator).encode()))
    assert read_table(path).to_pydict() == CLEAN


@pytest.mark.parametrize(
    "kind", [pa.string_view(), pa.large_string(), pa.binary(), pa.binary_view(), pa.dictionary(pa.int8(), pa.string())]
)
def test_every_arrow_string_type_links(tmp_path, run, kind):
    names = ["大和製鋼", "山川商店"]
    tags = pa.array([["a"], None], pa.list_(pa.string_view()))
    table = pa.table({"name": pa.array(names).cast(kind), "tags": tags})
    linked = homoglyph.link(table, pa.table({"name": names[::-1]}), on="name")
    assert (linked["name_left"].type, linked["name_right"].to_pylist()) == (kind, names)
    pq.write_table(table, path := tmp_path / "a.parquet")
    run("link", path, path, "--on", "name", "-o", tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["name_right"].to_pylist() == names


@pytest.mark.parametrize(("version", "encoding"), [(118, "utf-8"), (117, "gbk"), (114, "cp932"), (114, "cp949")])
def test_stata_files_in_any_encoding_give_their_labels(tmp_path, version, encoding):
    import pandas as pd

    names = NAMES.get(encoding, NAMES["cp932"])
    stored = names if version == 118 else [c * len(name.encode(encoding)) for c, name in zip("XYZ", names, strict=True)]
    days = pd.to_datetime(["2024-01-02"] * 3)
    frame = pd.DataFrame({"name": stored, "kind": pd.Categorical(["b", "a", "b"]), "n": [1.5, None, 3], "day": days})
    frame.to_stata(path := tmp_path / "a.dta", version=version, write_index=False, convert_dates={"day": "td"})
    for name, blank in zip(names, stored, strict=True):  # pandas writes the old releases in Latin-1 only
        path.write_bytes(path.read_bytes().replace(blank.encode(), name.encode(encoding), 1))
    expected = {"name": names, "kind": ["b", "a", "b"], "n": [1.5, None, 3], "day": [date(2024, 1, 2)] * 3}
    assert read_table(path).to_pydict() == expected


@pytest.mark.parametrize(
    "typed",
    [
        'note, x0, y0, x1, y1, text\n"a\n""b""", 0, 0, 9, 9, "王"\n"c\nd",  0, 9, 9, 18, 女',
        'sep=|\rnote|x0|y0|x1|y1|text\r|0|0|9|9|王\r|||||\r5"|0|9|9|18|"女"||\r',
        'note\tx0\ty0\tx1\ty1\ttext\n"\t0\t0\t9\t9\t王\n"a\t0\t9\t9\t18\t女\n',
    ],
)
def test_a_corrected_table_differs_in_the_correction_alone(tmp_path, typed):
    (path := tmp_path / "a.csv").write_bytes(typed.encode())
    revision = Revision({1: [TextEdit(0, "女", "安", Box(0, 9, 9, 18))]}, [])
    rewrite_table(read_files(path)[0], revision, None, tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_bytes().decode() == typed.replace("女", "安")


def test_json_lines_keep_their_text(read):
    text = '{"name": "2024-01-02", "id": 1}\n\n{"name": "007", "id": "x", "big": 100000000000000000000}\n'
    assert read(text, "a.jsonl") == {"name": ["2024-01-02", "007"], "id": ["1", "x"], "big": [None, str(10**20)]}


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    table = pa.table({"=name": ["=' =", "<b>", "@山", " +A1", "-4.5", "＝1"], "n": [-1, 2, 3, 4, 5, 6]})
    write_csv(table, stream := io.BytesIO())
    assert stream.getvalue().startswith(b"\xef\xbb\xbf")
    first, second = zip(*csv.reader(io.StringIO(stream.getvalue().decode("utf-8-sig"))), strict=True)
    assert first == ("'=name", "'=' =", "<b>", "'@山", "' +A1", "-4.5", "'＝1")
    assert second[1] == "-1"
    write_table(table, tmp_path / "a.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=' =", "s")


def test_apostrophes_in_a_users_file_are_kept(read):
    assert read('name\n"\'=a"\n') == {"name": ["'=a"]}
    assert read('name\n"\'=a"\n-b\n', encoding="utf-8-sig") == {"name": ["'=a", "-b"]}


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
def test_what_we_write_reads_back_as_it_was(tmp_path, suffix):
    rng = random.Random(0)
    parts = [*"='\"-+@,;\t\n 07山𠮷", "\r", "<r>", "</r>", "_x0041_", "NA"]
    for _ in range(10):
        cells = ["".join(rng.choices(parts, k=rng.randint(0, 4))) for _ in range(40)]
        write_table(pa.table({"id": range(40), "name": cells}), path := tmp_path / f"a{suffix}")
        assert text_column(read_table(path, columns=["name"]), "name", path) == cells


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("earlier")
    with pytest.raises(HomoglyphError, match="row 2: a cell holds 32,767"):
        write_table(pa.table({"name": ["山" * 40_000]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(HomoglyphError, match="must end in one of"):
        write_table(pa.table({"name": ["山"]}), tmp_path / "a.doc")


@pytest.mark.parametrize("suffix", [*WRITTEN_SUFFIXES, ".txt"])
def test_damaged_tables_give_a_table_or_a_clear_error(tmp_path, suffix):
    rng, path = random.Random(1), tmp_path / f"a{suffix}"
    write_table(pa.table(CLEAN), sound := path.with_suffix(suffix.replace("txt", "tsv")))
    data, tables = sound.read_bytes(), []
    for _ in range(100):
        start = rng.randrange(len(data))
        patch = bytes(rng.choices(b'",\t\n\r\0 {1\xff', k=rng.randint(0, 3)))
        path.write_bytes(data[:start] + patch + data[start + rng.choice([0, 1, 3, len(data)]) :])
        with contextlib.suppress(HomoglyphError):
            tables.append(read_table(path, columns=["name"]))
    assert tables
    assert all(table.num_columns for table in tables)
