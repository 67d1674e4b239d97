import json
import shutil
from dataclasses import replace

import openpyxl
import pytest
from lxml import etree

import homoglyph
from books.bookmaking import COLUMNS, by_line, print_page, rows_of, save_reading
from homoglyph.formats.ocr.rewriting import Revision, TextEdit
from homoglyph.formats.ocr.rewriting_markup import rewrite_markup
from homoglyph.formats.ocr.rewriting_tables import rewrite_table
from homoglyph.formats.ocr.writers import write_pages
from homoglyph.formats.readings import read_files, read_pages
from homoglyph.pages import Box, Glyph, Line

TRUE = COLUMNS[:4]
READ = {0: TRUE[0].replace("學", "馬"), 1: TRUE[1].replace("遠", ""), 2: TRUE[2][:4] + "國" + TRUE[2][4:]}


def lines_in(path):
    return [line.text for page in read_pages(path) for line in page.lines]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apply")
    page = by_line(print_page(folder / "pages", TRUE), READ)
    flagged = homoglyph.flag(folder / "pages", save_reading([page], folder / "reading.csv"))
    flagged.save(folder / "out")
    return folder, page, flagged


def decisions_file(path, flagged, texts, **changed):
    made = [{"id": each.id, "text": texts[each.text]} for each in flagged.findings if each.text in texts]
    path.write_text(json.dumps({"version": 1, "reading": flagged.summary["reading"], "decisions": made, **changed}))
    return path


@pytest.mark.parametrize(
    "name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet", "a.jsonl", "a.hocr", "a.alto.xml", "a.page.xml"]
)
def test_every_format_reads_back_corrected(made, run, tmp_path, name):
    run("apply", made[0] / "out", "-o", tmp_path / name)
    assert lines_in(tmp_path / name) == TRUE
    log = [(row["row"], row["text"], row["corrected"], row["by"]) for row in rows_of(tmp_path / f"{name}.changes.csv")]
    assert log == [("0", "馬", "學", "automatic"), ("1", "", "遠", "automatic"), ("2", "國", "", "automatic")]


def test_decisions_overrule_the_automatic_corrections(made, run, tmp_path):
    folder, _, flagged = made
    decisions = decisions_file(tmp_path / "d.json", flagged, {"馬": "𦥯", "國": "國"})
    run("apply", folder / "out", "--decisions", decisions, "-o", tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text("utf-8").split() == [TRUE[0].replace("學", "𦥯"), TRUE[1], READ[2], TRUE[3]]
    run("apply", folder / "out", "--decisions", decisions, "--reviewed-only", "-o", tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text("utf-8").split()[1] == READ[1]


def test_refusals_leave_everything_as_it_was(made, run, tmp_path):
    folder, _, flagged = made
    original, out, target = (folder / "reading.csv").read_bytes(), folder / "out", tmp_path / "a.txt"
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "book.zip").write_bytes((out / "book.zip").read_bytes()[:300])
    for arguments, message in [
        ((out, "-o", folder / "reading.csv"), "also an input"),
        ((out, "-o", folder), "also an input"),
        ((out, "-o", tmp_path / "a.xml"), "--format"),
        (
            (out, "-o", target, "--decisions", decisions_file(tmp_path / "1.json", flagged, {}, reading="0")),
            "another reading",
        ),
        ((out, "-o", target, "--decisions", decisions_file(tmp_path / "2.json", flagged, {}, version=9)), "version 9"),
        (
            (out, "-o", target, "--decisions", decisions_file(tmp_path / "3.json", flagged, {"馬": "\n"})),
            "control code",
        ),
        ((out, "-o", target, "--decisions", out / "summary.json"), "not a file of decisions"),
        ((out, "-o", tmp_path / "1.json", "--format", "text"), "may hold decisions"),
        ((tmp_path, "-o", target), "no book.zip"),
        ((tmp_path / "damaged", "-o", target), "is damaged"),
    ]:
        assert message in run("apply", *arguments, code=2).stderr
    assert (folder / "reading.csv").read_bytes() == original and not target.exists()


@pytest.mark.parametrize("format", ["hocr", "alto", "page"])
def test_a_folder_is_corrected_in_its_own_format_from_a_copy_and_gains_an_unread_line(made, run, tmp_path, format):
    folder, page, _ = made
    reading = tmp_path / "reading"
    write_pages([replace(page, lines=page.lines[:3])], reading / "p1.xml", format=format, images={"p1": "p1.png"})
    (reading / "p1.xml").write_text((reading / "p1.xml").read_text("utf-8") + "<!-- proofread -->", "utf-8")
    flagged = homoglyph.flag(folder / "pages", reading)
    flagged.save(tmp_path / "out")
    shutil.rmtree(reading)
    accepted = [{"id": each.id, "text": each.suggestion} for each in flagged.findings if each.kind == "unread"]
    decisions = decisions_file(tmp_path / "d.json", flagged, {}, decisions=accepted)
    run("apply", tmp_path / "out", "--decisions", decisions, "-o", tmp_path / "new")
    (file,) = read_files(tmp_path / "new")
    added = "".join(each.suggestion for each in sorted(flagged.findings, key=lambda each: each.place) if each.row < 0)
    assert (file.format, file.path.name) == (format, "p1.xml") and lines_in(file.path) == [*TRUE[:3], added]
    assert len(added) >= 11 and "<!-- proofread -->" in file.path.read_text("utf-8")


BOX = Box(0, 0, 9, 9)
FILES = {
    "alto": """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
        <Layout><Page WIDTH="99" HEIGHT="99"><TextLine ID="l">
        <String CONTENT="王之女" HPOS="0" VPOS="0" WIDTH="9" HEIGHT="27" STYLEREFS="s">
        <Glyph ID="a" CONTENT="王" HPOS="0" VPOS="0" WIDTH="9" HEIGHT="9"/>
        <Glyph ID="b" CONTENT="之" HPOS="0" VPOS="9" WIDTH="9" HEIGHT="9"/>
        <Glyph ID="c" CONTENT="女" HPOS="0" VPOS="18" WIDTH="9" HEIGHT="9"/>
        </String></TextLine></Page></Layout></alto>""",
    "page": """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"><Page><TextRegion><TextLine>
        <Word><Coords points="0,0 9,9"/><TextEquiv><Unicode>王</Unicode></TextEquiv></Word>
        <Word><Coords points="0,9 9,18"/><TextEquiv><Unicode>之</Unicode></TextEquiv></Word>
        <Word><Coords points="0,18 9,27"/><TextEquiv index="2"><Unicode>汝</Unicode></TextEquiv>
        <TextEquiv index="1"><Unicode>女</Unicode></TextEquiv></Word>
        <TextEquiv><Unicode>王之女</Unicode></TextEquiv></TextLine>
        <TextEquiv><Unicode>王之女</Unicode></TextEquiv></TextRegion></Page></PcGts>""",
    "hocr": """<html><head><meta charset=utf-8></head>
        <body><div class=ocr_page title="bbox 0 0 99 99"><span class=ocr_line>
        <span class=ocrx_word title="bbox 0 0 9 9">王</span><span class=ocrx_word title="bbox 0 9 9 18">之</span>
        <span class=ocrx_word title="bbox 0 18 9 27"><em>女</em></span></span><br></div></body></html>""",
}


@pytest.mark.parametrize(("format", "kept"), [("alto", 'STYLEREFS="s"'), ("page", "汝"), ("hocr", "<em>安石</em>")])
def test_every_level_that_holds_the_text_is_changed(tmp_path, format, kept):
    (tmp_path / "p.xml").write_text(FILES[format], "utf-8")
    edits = {1: [TextEdit(0, "之", "", BOX)], 2: [TextEdit(0, "女", "安", BOX), TextEdit(1, "", "石", BOX)]}
    rewrite_markup(read_files(tmp_path / "p.xml")[0], Revision(edits, []), tmp_path / "new.xml")
    written = (tmp_path / "new.xml").read_text("utf-8")
    assert lines_in(tmp_path / "new.xml") == ["王安石"] and kept in written and not {"之", "女"} & set(written)
    if format == "alto":
        assert [each.get("CONTENT") for each in etree.parse(tmp_path / "new.xml").iter("{*}Glyph")] == list("王安石")


@pytest.mark.parametrize(
    "name", ["tesseract/agmu2_006.hocr", "tesseract/agmu2_006.xml", "page_xml/CDF_IHEC_VI22_1_01_0039.xml"]
)
def test_a_real_file_changes_in_one_character_only(shared_data, tmp_path, name):
    (file,) = read_files(shared_data / "formats" / name)
    before, old = etree.tostring(file.root, method="c14n").decode(), file.pages[0].text[0]
    rewrite_markup(file, Revision({0: [TextEdit(0, old, "𠮷", BOX)]}, []), tmp_path / "new.xml")
    after = etree.tostring(read_files(tmp_path / "new.xml")[0].root, method="c14n").decode()
    assert after != before and after.replace("𠮷", old) == before


def test_a_table_keeps_its_title_its_quoting_and_its_other_columns(tmp_path):
    typed = 'Volume 1\r\n\r\nPage;note;X0;Y0;X1;Y1;Text\r\np;"a;b";0;0;9;9.0;"王女"\r\n\r\np;007;0;9;9;18;之\r\n'
    (tmp_path / "r.csv").write_bytes(typed.encode("cp932"))
    new_line = ("p", Line("n", (Glyph("山", BOX),)))
    revision = Revision({0: [TextEdit(1, "女", "𠮷", BOX)], 1: [TextEdit(0, "之", "=1+1", BOX)]}, [new_line])
    rewrite_table(read_files(tmp_path / "r.csv", encoding="cp932")[0], revision, "cp932", tmp_path / "new.csv")
    expected = typed.replace("女", "𠮷").replace("之", "'=1+1") + "p;;0;0;9;9;山\r\n"
    assert (tmp_path / "new.csv").read_bytes().decode("utf-8-sig") == expected


def test_a_workbook_keeps_its_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Volume 1"], ["x0", "y0", "x1", "y1", "text"], [0, 0, 9, 9, "女"]):
        book.active.append(row)
    book.create_sheet("notes")["A1"] = "=1+1"
    book.save(tmp_path / "r.xlsx")
    rewrite_table(
        read_files(tmp_path / "r.xlsx")[0],
        Revision({0: [TextEdit(0, "女", "=安", BOX)]}, []),
        None,
        tmp_path / "new.xlsx",
    )
    new = openpyxl.load_workbook(tmp_path / "new.xlsx")
    assert (new.active["A1"].value, new["notes"]["A1"].value) == ("Volume 1", "=1+1")
    assert (new.active["E3"].value, new.active["E3"].data_type) == ("=安", "s")
