"""Small files that would take more memory or time than a machine has."""

import gzip
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from homoglyph import HomoglyphError
from homoglyph.formats import limits, text
from homoglyph.formats.images import pages as page_images
from homoglyph.formats.readings import read_pages
from homoglyph.formats.tables.files import read_table
from homoglyph_synth.names import sources


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name" + ",c" * 17_000 + "\n山", "16,384 columns"),
        ("a.csv", "name" + ",c" * 10_000 + "\n山" * 60_000, "500,000,000 cells"),
        ("a.jsonl", "".join(f'{{"k{k}": 1}}\n' for k in range(17_000)), "16,384 columns"),
        ("a.jsonl", '{"name":' + "[" * 100_000, "nested too deeply"),
    ],
    ids=["wide", "ragged", "keys", "deep"],
)
def test_tables(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(HomoglyphError, match=f"{name}.*{message}"):
        read_table(tmp_path / name, columns=["name"])


def test_a_parquet_file_is_judged_by_its_stated_shape(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 3)
    pq.write_table(pa.table({"id": [1, 2], "name": ["山", "川"]}), tmp_path / "a.parquet")
    with pytest.raises(HomoglyphError, match="more than 3 cells"):
        read_table(tmp_path / "a.parquet")


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD5000"] = "name"
    book.save(path := tmp_path / "a.xlsx")
    with pytest.raises(HomoglyphError, match="50,000,000 cells in a sheet"):
        read_table(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("padding", "")
        archive.getinfo("padding").file_size = limits.MAX_BYTES
    with pytest.raises(HomoglyphError, match="bytes once unpacked"):
        read_table(path)


def test_a_gzipped_table(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress("山川\n".encode() * 1000))
    with pytest.raises(HomoglyphError, match="1,000 bytes once unpacked"):
        read_table(path)


def test_a_packed_list_of_names(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LIST_BYTES", 1000)
    (path := tmp_path / "a.txt.gz").write_bytes(gzip.compress("山川\n".encode() * 1000))
    with pytest.raises(HomoglyphError, match="1,000 bytes of names"):
        sources.sample_names(sources.NameSource(files=(path,)), "ja", 5)


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_pages(tmp_path, monkeypatch, name):
    page = Image.new("L", (8, 8))
    page.save(tmp_path / name, save_all=True, append_images=[page, page])
    monkeypatch.setattr(page_images, "MAX_PAGES", 3)
    with page_images.page_images(tmp_path / name) as pages:
        assert len(pages) == 3
    monkeypatch.setattr(page_images, "MAX_PAGES", 2)
    with pytest.raises(HomoglyphError, match="more than 2 pages"), page_images.page_images(tmp_path / name):
        pass


def test_loose_html_is_never_read_in_part(tmp_path):
    (path := tmp_path / "p1.html").write_text('<html><div class="ocr_page">' + "<span>" * 3000 + "山</html>", "utf-8")
    with pytest.raises(HomoglyphError, match=r"p1\.html: line 1: .*depth"):
        read_pages(path)
