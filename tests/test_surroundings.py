"""Commands on files as people save them, on full disks, and under names that are not ASCII."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pyarrow as pa
import pytest

import homoglyph
from books.bookmaking import COLUMNS, by_line, changed, print_page, rows_of, save_reading
from homoglyph import HomoglyphError
from homoglyph.files import write_text
from homoglyph.formats.readings import read_pages
from homoglyph.formats.tables.files import WRITTEN_SUFFIXES, write_table


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["㈱髙野屋", "スズキ製鋼"]),
        ("gbk", ["北京华光机械有限公司", "上海东方贸易公司"]),
        ("cp950", ["大同機械股份有限公司", "臺灣東方貿易公司"]),
        ("cp949", ["똠방상사", "한국동방무역"]),
        ("utf-16", ["𠮷田商店"]),
        ("utf-8-sig", ["𠮷田商店"]),
    ],
)
def test_a_table_links_to_itself_in_another_encoding(run, encoding, names):
    for name in (encoding, "utf-8"):
        Path(f"{name}.csv").write_bytes("\r\n".join(["name", *names]).encode(name))
    said = run("link", f"{encoding}.csv", "utf-8.csv", "--on", "name", "-o", "out.csv").stderr
    assert said.count("Read ") == said.count(f"Read {encoding}.csv as ") == (encoding != "utf-8-sig")
    assert [(row["name_left"], row["name_right"]) for row in rows_of(Path("out.csv"))] == [(n, n) for n in names]


def test_a_named_encoding_leaves_the_runs_utf8_files_alone(run):
    Path("truth.txt").write_bytes("山川商店と髙野屋".encode())
    Path("read.txt").write_bytes("山川商店と髙野屋".encode("cp932"))
    named = run("score", "truth.txt", "read.txt", "--encoding", "cp932")
    assert named.stderr.count("Read ") == named.stderr.count("Read read.txt as cp932.") == 1
    Path("read.txt").write_bytes(Path("truth.txt").read_bytes())
    assert named.stdout == run("score", "truth.txt", "read.txt").stdout


def test_readings_stay_text_in_the_table_and_the_report(run):
    Path("a.csv").write_text("name\n=' =\n<b>\n", "utf-8")
    run("link", "a.csv", "a.csv", "--on", "name", "-o", "out.csv", "--report", "link.html")
    assert [row["name_left"] for row in rows_of(Path("out.csv"))] == ["'=' =", "<b>"]
    assert "<b>" not in Path("link.html").read_text("utf-8")


def test_spaces_round_a_listed_word_are_no_part_of_a_correction(run):
    Path("a.csv").write_text("name\n北海遒札幌市\n青森県青森市\n", "utf-8")
    Path("words.txt").write_text("北海道札幌市 \n青森県青森市\u3000\n", "utf-8")
    run("correct", "a.csv", "words.txt", "--on", "name", "-o", "out.csv")
    assert [row["name_corrected"] for row in rows_of(Path("out.csv"))] == ["北海道札幌市", "青森県青森市"]


@pytest.mark.parametrize("typed", ["0,5", "０．５"])
def test_a_confidence_as_people_type_it(typed):
    Path("a.csv").write_text(f"x0;y0;x1;y1;text;confidence\n0;0;9;9;山;{typed}\n", "utf-8")
    assert read_pages("a.csv")[0].lines[0].glyphs[0].confidence == 0.5


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
def test_a_full_disk_keeps_the_earlier_output(suffix):
    resource = pytest.importorskip("resource")
    (path := Path(f"out{suffix}")).write_text("earlier")
    table, usual = pa.table({"name": [f"山川{k}" for k in range(20)]}), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        with pytest.raises(OSError, match=f"too large: 'out{suffix}'"):
            write_table(table, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [file.read_text() for file in Path().iterdir()] == ["earlier"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_an_output_never_replaces_a_device():
    os.mkfifo("pipe")
    with pytest.raises(HomoglyphError, match="pipe is a folder or a device"):
        write_text(Path("pipe"), "山")
    assert Path("pipe").is_fifo()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize(("encoding", "shown"), [("utf-8", "頁"), ("cp932", "%95%c5")])
def test_file_names_in_any_encoding(run, encoding, shown):
    name = os.fsdecode("頁".encode(encoding))
    page = print_page(Path(name), COLUMNS[:2])
    Path(name, "p1.png").rename(Path(name, f"{name}.png"))
    rows = rows_of(save_reading([by_line(page)], Path("reading.csv")))
    write_table(pa.Table.from_pylist(rows).drop_columns("page"), f"{name}.parquet")
    run("flag", name, "--reading", f"{name}.parquet", "-o", f"{name}-flagged")
    assert {row["page"] for row in rows_of(Path(f"{name}-flagged/glyphs.csv"))} == {shown}
    run("apply", f"{name}-flagged", "-o", f"{name}.txt")
    run("score", f"{name}.txt", f"{name}.parquet", "-o", "scores")
    assert f"{shown}.parquet" in Path("scores/report.html").read_text("utf-8")


def test_onnx_runtime_keeps_no_device_id(tmp_path, monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    program = "import os, homoglyph; assert os.environ['ORT_DISABLE_TELEMETRY']; homoglyph.load_space().encoder"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert not list(tmp_path.iterdir())


def test_a_decomposed_reading_is_flagged_as_the_composed_one_is():
    page = print_page(Path("pages"), ["한국동방무역주식회사", "서울남해전기공업사"], vertical=False, region="KR")
    places = []
    for form in ("NFC", "NFD"):
        reading = changed(by_line(page), lambda glyph, form=form: replace(glyph, text=normalize(form, glyph.text)))
        places.append(homoglyph.flag("pages", [reading]).glyphs.select(["x0", "y0", "x1", "y1", "kind"]).to_pylist())
    assert places[0] == places[1]
