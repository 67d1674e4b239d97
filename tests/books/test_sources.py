"""Books whose readings come in subfolders, with radicals' code points, or from an earlier release."""

import json
from functools import partial
from zipfile import ZipFile

import pytest

import homoglyph
from books.bookmaking import COLUMNS, by_line, corrected_text, errors, print_page, save_reading
from homoglyph.formats.ocr.writers import write_pages
from homoglyph.formats.readings import read_files, read_pages


@pytest.mark.parametrize("boxes", [by_line, lambda page: page])
def test_radical_code_points_are_restored(tmp_path, boxes):
    true = ["山田の人は西の長い道", "大きな川に魚がいる"]
    page = boxes(print_page(tmp_path / "pages", true, region="JP"))
    reading = save_reading([page], tmp_path / "reading.csv")
    reading.write_text(reading.read_text("utf-8").translate(str.maketrans("山田人西長", "⼭⽥⼈⻄⻑")), "utf-8")
    flagged = homoglyph.flag(tmp_path / "pages", reading)
    assert (corrected_text(flagged), errors(flagged)) == (true, [])


def test_volumes_in_subfolders_are_flagged_corrected_and_scored(run, tmp_path):
    (tmp_path / "pages").mkdir()
    for volume, true in (("vol1", COLUMNS[:3]), ("vol2", COLUMNS[3:6])):
        page = by_line(print_page(tmp_path / "pages" / volume, true), {0: "馬" + true[0][1:]})
        write_pages([page], tmp_path / "ocr" / volume / "p1.xml", format="alto", images={"p1": "p1.png"})
        write_pages([by_line(page, {0: true[0]})], tmp_path / "truth" / volume / "p1.txt", format="text", images={})
    for _ in range(2):
        run("flag", tmp_path / "pages", "--reading", tmp_path / "ocr", "-o", tmp_path / "pages/review")
    for format in ("alto", "text", "hocr"):
        run("apply", tmp_path / "pages/review", "--format", format, "-o", tmp_path / format)
        assert homoglyph.score(tmp_path / "truth", tmp_path / format).errors == 0
    assert [page.name for page in read_pages(tmp_path / "alto")] == ["vol1/p1", "vol2/p1"]


def test_a_book_flagged_with_the_first_readers_is_still_applied(run, tmp_path, monkeypatch):
    """Those took no space from SP between Han characters, so their rows are numbered otherwise."""
    page = print_page(tmp_path / "pages", [COLUMNS[0][:3] + " " + COLUMNS[0][3:], *COLUMNS[1:3]])
    write_pages([page], ocr := tmp_path / "p1.xml", format="alto", images={"p1": "p1.png"})
    ocr.write_text(ocr.read_text("utf-8").replace("遠", "馬"), "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr("homoglyph.formats.readings.read_files", partial(read_files, version=1))
        homoglyph.flag(tmp_path / "pages", ocr).save(tmp_path / "new")
    (tmp_path / "old").mkdir()
    with ZipFile(tmp_path / "new/book.zip") as new, ZipFile(tmp_path / "old/book.zip", "w") as old:
        manifest = json.loads(new.read("manifest.json"))
        del manifest["readers"]
        old.writestr("manifest.json", json.dumps(manifest))
        old.writestr("reading/0/p1.xml", new.read("reading/0/p1.xml"))
    run("apply", tmp_path / "old", "-o", tmp_path / "out.xml")
    assert read_pages(tmp_path / "out.xml")[0].text == page.text
