"""Page files as other programs write them."""

import json
import os
import shutil
import subprocess

import pytest
from lxml import etree

from formats.test_readings import ALTO, HOCR, LINES, NDLOCR, VISION
from homoglyph import HomoglyphError, score
from homoglyph.engines import load_engine
from homoglyph.formats.ocr.rewriting import Revision, TextEdit
from homoglyph.formats.ocr.rewriting_markup import rewrite_markup
from homoglyph.formats.readings import read_files, read_pages
from homoglyph.glyphs.fonts import load_font, packaged_faces, select_faces

KOREAN = [
    "우리 마을에는 오래된 느티나무가 있다",
    "여름이면 사람들이 그늘에 모여 쉰다",
    "아이들은 냇가에서 물고기를 잡는다",
]


def read(folder, text, name="p1.xml", **options):
    (folder / name).write_text(text, "utf-8")
    (file,) = read_files(folder / name, **options)
    return file.pages


def alto(*lines, software=""):
    strings = ("".join("<SP/>" if word == " " else f'<String CONTENT="{word}"/>' for word in line) for line in lines)
    body = "".join(f"<TextLine>{line}</TextLine>" for line in strings)
    return f"<alto><softwareName>{software}</softwareName><Page>{body}</Page></alto>"


def test_altos_sp_says_where_the_spaces_are(tmp_path):
    stated = alto(["25", "00", "円"], ["山田", " ", "太郎"])
    assert read(tmp_path, stated)[0].text == "2500円\n山田 太郎"
    assert read(tmp_path, alto("250円", ["New", "York"]))[0].text == "250円\nNew York"
    assert read(tmp_path, alto(["山", " ", "田", " ", "A", " ", "B"], software="tesseract 5"))[0].text == "山田A B"
    assert read(tmp_path, stated, version=1)[0].text == "25 00円\n山田太郎"


def region(attributes="", own="", marks=("", "", "")):
    rows = zip(marks, (20, 0, 10), "丙甲乙", strict=True)
    lines = "".join(
        f'<TextLine {mark}><Coords points="{90 - at},{at} {99 - at},{at + 9}"/>'
        f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
        for mark, at, text in rows
    )
    text = f"<TextEquiv><Unicode>{own}</Unicode></TextEquiv>"
    return f"<PcGts><Page><TextRegion {attributes}>{lines}{text}</TextRegion></Page></PcGts>"


@pytest.mark.parametrize(
    ("page", "order"),
    [
        (region(own="乙\n甲\n丙\n"), "乙甲丙"),
        (region(marks=[f'index="{k}"' for k in (10, 1, 2)]), "甲乙丙"),
        (region(marks=[f'custom="readingOrder {{index:{k};}}"' for k in (1, 2, 0)]), "乙丙甲"),
        (region('textLineOrder="top-to-bottom"', own="out of date"), "甲乙丙"),
        (region('textLineOrder="right-to-left"'), "甲乙丙"),
        (region(own="甲\n乙"), "丙甲乙"),
    ],
    ids=range(6),
)
def test_a_page_regions_lines_come_in_its_own_order(tmp_path, page, order):
    assert read(tmp_path, page)[0].text == "\n".join(order)
    assert read(tmp_path, page, version=1)[0].text == "丙\n甲\n乙"


def test_correcting_a_line_corrects_its_regions_text_in_that_order(tmp_path):
    (page,) = read(tmp_path, region(own="甲\n乙\n丙"))
    revision = Revision({0: [TextEdit(0, "甲", "申", page.lines[0].box)]}, [])
    rewrite_markup(read_files(tmp_path / "p1.xml")[0], revision, tmp_path / "new.xml")
    assert read_pages(tmp_path / "new.xml")[0].text == "申\n乙\n丙"


def test_loose_hocr(tmp_path):
    unclosed = HOCR.replace("<body>", "<head><meta name='a' content='b'></head><body><br>")
    commas = HOCR.replace("; x_", ", x_").replace('"C:\\scans\\p1.png"; bbox 0 0 100 200', "a/p1.png; bbox 0 0 100 200")
    bare = HOCR[HOCR.index("<div") : HOCR.index("</body>")]
    assert [read(tmp_path, text, "x.hocr") for text in (unclosed, commas, bare)] == [read(tmp_path, HOCR)] * 3


def test_visions_answer_for_a_pdf_holds_its_pages_by_number(tmp_path):
    pages = [{"fullTextAnnotation": VISION, "context": {"pageNumber": 3}}, {"context": {"pageNumber": 4}}]
    found = read(tmp_path, json.dumps({"responses": [{"responses": pages, "totalPages": 9}]}), "book.json")
    assert [(page.name, page.text) for page in found] == [("book_0003", "山川\n田"), ("book_0004", "")]
    pages[0]["context"]["uri"] = "gs://bucket/scan.pdf"
    assert read(tmp_path, json.dumps({"responses": pages[:1]}), "output-3-to-3.json")[0].name == "scan_0003"
    for inner, message in (({"error": {"message": "Bad"}}, "error: Bad"), ({"labelAnnotations": [1]}, "labelAnn")):
        with pytest.raises(HomoglyphError, match=message):
            read(tmp_path, json.dumps({"responses": [{"responses": [inner]}]}), "a.json")


def test_ndlocrs_folder_is_one_reading(tmp_path):
    contents = [[{"boundingBox": quad, "text": text, "isVertical": "true"} for quad, text, _ in LINES]]
    saved = json.dumps({"contents": contents, "imginfo": {"img_width": 100, "img_height": 200, "img_name": "p1.jpg"}})
    (ocr := tmp_path / "ocr").mkdir()
    assert read(ocr, saved, "p1.json") == read(ocr, NDLOCR)
    (ocr / "p1.txt").write_text("山川\n田", "utf-8")
    assert [(page.name, page.text) for page in read_pages(ocr)] == [("p1", "山川\n田")]
    (tmp_path / "p1.txt").write_text("山川\n由", "utf-8")
    assert score(tmp_path / "p1.txt", ocr).confusions == {("由", "田"): 1}
    (ocr / "p1.alto.xml").write_text(ALTO, "utf-8")
    assert [file.format for file in read_files(ocr)] == ["alto"]


def korean_page(columns=1):
    from PIL import Image, ImageDraw

    image = Image.new("L", (760 * columns, 420), 255)
    font = load_font(select_faces(packaged_faces(), ["Noto Sans CJK KR"])[0], 32)
    for k, line in enumerate(KOREAN * 2 * columns):
        ImageDraw.Draw(image).text((30 + k // 6 * 760, 30 + k % 6 * 60), line, 0, font)
    return image


@pytest.fixture(scope="module")
def korean_engine():
    try:
        return load_engine("tesseract", lang="ko")
    except HomoglyphError as error:
        pytest.skip(str(error))


def by_the_command(image, *formats):
    if not shutil.which("tesseract"):
        pytest.skip("the tesseract command is not installed")
    command = ["tesseract", image.name, image.stem, "-l", "kor", "--psm", "6", "txt", *formats]
    subprocess.run(command, cwd=image.parent, env=os.environ | {"OMP_THREAD_LIMIT": "1"}, check=True)
    lines = image.with_suffix(".txt").read_text("utf-8").splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def test_korean_keeps_its_real_spaces_in_tesseracts_files_and_engine(korean_engine, tmp_path):
    korean_page().save(tmp_path / "p.png")
    text = by_the_command(tmp_path / "p.png", "hocr", "alto", "tsv")
    assert korean_engine.read_page(korean_page(), "p").text == text
    for suffix in ("hocr", "xml", "tsv"):
        now, before = (read_files(tmp_path / f"p.{suffix}", version=v)[0].pages[0].text for v in (2, 1))
        assert score(text, now).cer < 0.03 and score(text, before).cer > 0.2
    assert score(tmp_path / "p.txt", tmp_path).cer == 0


def test_korean_in_two_columns_is_read_one_after_the_other(korean_engine):
    page = korean_engine.read_page(korean_page(columns=2), "p")
    assert len(page.lines) == 12 and score("\n".join(KOREAN * 4), page.text).cer < 0.05


def test_tesseracts_real_korean(shared_data, korean_engine, tmp_path):
    from PIL import Image

    folder = shared_data / "formats/tesseract_korean"
    assert read_pages(folder / "ko.hocr")[0].text == (folder / "ko_truth.txt").read_text("utf-8").strip()
    (image := Image.open(folder / "korean-page-synthetic.png")).save(tmp_path / "p.png")
    assert korean_engine.read_page(image, "p").text == by_the_command(tmp_path / "p.png")


def test_real_page_xml_and_loose_hocr(shared_data):
    for file in (shared_data / "formats/page_xml_order").iterdir():
        (page,) = read_pages(file)
        regions = [region.findtext("{*}TextEquiv/{*}Unicode") for region in etree.parse(file).iter("{*}TextRegion")]
        assert regions and all(text.strip() in page.text for text in regions)
    alice, kraken = sorted(read_pages(shared_data / "formats/hocr_loose"), key=lambda page: page.name)
    assert (alice.lines[0].text, kraken.lines[1].text) == ("1 Down the Rabbit-Hole", "H I S T O I R E")
    assert kraken.lines[0].box == (86, 61, 152, 101)
