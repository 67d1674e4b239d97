import contextlib
import json
import random

import pytest

from homoglyph import HomoglyphError
from homoglyph.formats.readings import read_files, read_pages
from homoglyph.pages import Box, Glyph

QUAD, LOWER = [[0, 0], [20, 0], [20, 10], [0, 10]], [[0, 20], [10, 20], [10, 30], [0, 30]]
HOCR = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "xhtml1-transitional.dtd">
<html xmlns="http://www.w3.org/1999/xhtml"><body>
<div class='ocr_page' title='image "C:\\scans\\p1.png"; bbox 0 0 100 200'>
 <span class='ocr_line' id='a' title='bbox 0 0 20 10'>
  <span class='ocrx_word' title='bbox 0 0 20 10; x_wconf 90'>
   <span class='ocrx_cinfo' title='x_bboxes 0 0 10 10; x_conf 90'>山</span>
   <span class='ocrx_cinfo' id='lstm_choices_1'><span class='ocrx_cinfo' id='choice_1'>出</span></span>
   <span class='ocrx_cinfo' title='x_bboxes 10 0 20 10; x_conf 80'>川</span>
  </span>
 </span>
 <span class='ocr_header' title='bbox 0 20 10 30'>田</span>
</div></body></html>"""
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page WIDTH="100" HEIGHT="200">
<TextLine ID="a"><String CONTENT="山川" HPOS="0" VPOS="0" WIDTH="20" HEIGHT="10" WC="0.9">
 <Glyph CONTENT="山" HPOS="0" VPOS="0" WIDTH="10" HEIGHT="10"/>
 <Glyph CONTENT="川" HPOS="10" VPOS="0" WIDTH="10" HEIGHT="10" GC="0.8"/></String></TextLine>
<TextLine><String CONTENT="田" HPOS="0" VPOS="20" WIDTH="10.0" HEIGHT="10"/></TextLine></Page></Layout></alto>"""
PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageFilename="p1.png" imageWidth="100" imageHeight="200">
<ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="r1"/><RegionRefIndexed index="0" regionRef="r2"/>
</OrderedGroup></ReadingOrder>
<TextRegion id="r1"><Coords points="0,20 10,30"/><TextEquiv><Unicode>田</Unicode></TextEquiv></TextRegion>
<TextRegion id="r2"><TextLine id="a"><Coords points="0,0 20,0 20,10"/>
 <Word><Coords points="0,0 20,10"/><TextEquiv><Unicode>stale</Unicode></TextEquiv></Word>
 <TextEquiv index="2"><Unicode>出川</Unicode></TextEquiv>
 <TextEquiv index="1" conf="0.9"><Unicode>山川</Unicode></TextEquiv>
</TextLine></TextRegion></Page></PcGts>"""
NDLOCR = """<OCRDATASET><PAGE IMAGENAME="p1.jpg" WIDTH="100" HEIGHT="200">
<LINE X="0" Y="20" WIDTH="10" HEIGHT="10" ORDER="1" STRING="田"/>
<LINE X="0" Y="0" WIDTH="20" HEIGHT="10" ORDER="0" STRING="山川"/></PAGE></OCRDATASET>"""
TESSERACT = """level page_num block_num par_num line_num word_num left top width height conf text
1 1 0 0 0 0 0 0 100 200 -1
5 1 1 1 1 1 0 0 10 10 90 山
5 1 1 1 1 2 10 0 10 10 80 川
5 1 1 1 2 1 0 20 10 10 80 田
""".replace(" ", "\t")


def vertices(quad):
    return {"vertices": [{axis: value for axis, value in zip("xy", point, strict=True) if value} for point in quad]}


def symbol(text, quad, end=None):
    return {"text": text, "boundingBox": vertices(quad), "property": {"detectedBreak": {"type": end}}}


LINES = [(QUAD, "山川", 0.9), (LOWER, "田", 0.8)]
SYMBOLS = [symbol("山", QUAD), symbol("川", QUAD, "EOL_SURE_SPACE"), symbol("田", LOWER)]
VISION = {"pages": [{"blocks": [{"paragraphs": [{"words": [{"symbols": SYMBOLS}]}]}]}]}
WORDS = [{"description": text, "boundingPoly": vertices(quad)} for quad, text, _ in LINES]
ENGINE_JSON = {
    "paddle2": [[[quad, [text, score]] for quad, text, score in LINES]],
    "paddle3": {"res": {"rec_texts": ["山川", "田"], "rec_polys": [QUAD, LOWER], "dt_polys": [LOWER] * 3}},
    "easyocr": LINES,
    "easyocr paragraphs": [line[:2] for line in LINES],
    "rapidocr": [{"box": quad, "txt": text, "score": score} for quad, text, score in LINES],
    "rapidocr words": [[[text, score, quad]] for quad, text, score in LINES],
    "vision": {"responses": [{"fullTextAnnotation": VISION}]},
    "vision words": {"text_annotations": [{"description": "山川\n田\n"}, *WORDS]},
}
SAMPLES = {
    "hocr": HOCR,
    "html": HOCR.split("\n", 2)[2].replace("<body>", "<meta charset=utf-8><body>"),
    "alto": ALTO,
    "page": PAGE,
    "ndlocr": NDLOCR,
    "tesseract": TESSERACT,
    "table": "Page,line,x0,y0,x1,y1,text\np1,1,0,0,20,10,山川\np1,2,0,20,10,30.0,田\n",
    "easyocr printed": "\n".join(map(str, LINES)).replace("20", "np.int32(20)"),
    "easyocr lines": "\n".join(json.dumps({"boxes": quad, "text": text}) for quad, text, _ in LINES),
    "paddle labels": "a/p1.jpg\t" + json.dumps([{"transcription": text, "points": quad} for quad, text, _ in LINES]),
    **{name: json.dumps(value, ensure_ascii=False) for name, value in ENGINE_JSON.items()},
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="p1.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("kind", SAMPLES)
def test_each_format_is_recognised_from_its_content(saved, kind, encoding):
    (page,) = read_pages(saved(SAMPLES[kind], encoding=encoding))
    assert (page.name, page.text) == ("p1", "山川\n田")
    assert [line.box for line in page.lines] == [Box(0, 0, 20, 10), Box(0, 20, 10, 30)]


@pytest.mark.parametrize("kind", ["hocr", "alto", "tesseract"])
def test_glyphs_keep_their_boxes_and_confidences(saved, kind):
    (page,) = read_pages(saved(SAMPLES[kind]))
    assert [(glyph.box.x0, glyph.confidence) for glyph in page.lines[0].glyphs] == [(0, 0.9), (10, 0.8)]
    assert page.size == (100, 200)


def test_each_glyph_names_its_element(saved):
    (file,) = read_files(saved(ALTO))
    assert [element.get("CONTENT") for element in file.elements] == ["山", "川", "田"]
    assert all(element.getroottree().getroot() is file.root for element in file.elements)


def test_words_are_parted_by_spaces_only_in_scripts_that_have_them(saved):
    assert read_pages(saved(TESSERACT.replace("山", "A").replace("川", "B")))[0].lines[0].text == "A B"
    assert read_pages(saved(TESSERACT.replace("山", "12")))[0].lines[0].text == "12川"


def test_character_boxes_listed_on_an_hocr_line(saved):
    line = "<span class='ocr_line' title='bbox 0 0 20 9; x_bboxes 0 0 8 9 8 0 20 9; x_confs .5 1'>山&eacute;</span>"
    (page,) = read_pages(saved(f"<html><div class='ocr_page'>{line}</div></html>"))
    assert [(g.text, g.box.x1, g.confidence) for g in page.lines[0].glyphs] == [("山", 8, 0.5), ("é", 20, 1)]


@pytest.mark.parametrize("text", ["[null]", "[]", "[[]]", '{"responses": [{}]}', '{"rec_texts": []}'])
def test_an_empty_page_is_a_page(saved, text):
    assert [(page.name, page.text) for page in read_pages(saved(text, "p1_res.json"))] == [("p1", "")]


def test_a_table_keeps_its_rows_in_order_and_its_unread_ink(saved):
    rows = "page,line,x0,y0,x1,y1,text,confidence\na,1,0,0,1,1,山,\nb,1,0,0,1,1,,0\na,1,0,0,1,1,川,1\n"
    found = [(p.name, g.text, g.confidence) for p in read_pages(saved(rows, "r.csv")) for g in p.lines[0].glyphs]
    assert found == [("a", "山", None), ("b", "", 0), ("a", "川", 1)]


def test_a_folder_whose_files_all_name_one_image_goes_by_their_own_names(saved, tmp_path):
    for name, text in {"a.hocr": HOCR, "b.png.hocr": HOCR, "notes.txt": "山", ".hidden.xml": "<"}.items():
        saved(text, name)
    assert [page.name for page in read_pages(tmp_path)] == ["a", "b"]
    saved(HOCR.replace("田", "由"), "a.xml")
    with pytest.raises(HomoglyphError, match="both read the page a"):
        read_pages(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", ALTO.replace("</String>", ""), r"line 4, column \d+: not well-formed"),
        ("a.hocr", HOCR[:-30], r"line \d+, column \d+: not well-formed"),
        ("a.xml", ALTO.replace('"10.0"', '"ten"'), "line 5: expected a number, not 'ten'"),
        ("a.xml", "<TEI/>", "no page of hOCR"),
        ("a.json", '[\n{"box": }]', "line 2, column 9"),
        ("a.json", '[{"box": [1, 2], "txt": "山"}, {"txt": "川"}]', "text line 2: it has no 'box'"),
        ("a.json", '{"name": 1}', "not the output of"),
        ("a.json", '{"responses": [{"error": {"message": "Quota"}}]}', "error: Quota"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("a.csv", "x0,y0,x1,y1,text,confidence\n0,0,1,1,山,97\n", "row 1 .* from 0 to 1, not 97"),
        ("a.csv", "x0,y0,x1,text\n0,0,1,山\n", "no column 'y1'"),
        ("a.txt", "山川", "no reading with boxes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_file_and_place(saved, name, text, message):
    with pytest.raises(HomoglyphError, match=f"{name}.*{message}"):
        read_pages(saved(text, name))


def test_external_entities_are_never_resolved(saved):
    secret = saved("秘密", "secret.txt")
    outer = saved(f'<!ENTITY x SYSTEM "{secret.as_uri()}">', "outer.dtd")
    for doctype in (f'[<!ENTITY x SYSTEM "{secret.as_uri()}">]', f'SYSTEM "{outer.as_uri()}"'):
        with pytest.raises(HomoglyphError, match="entity") as caught:
            read_pages(saved(f"<!DOCTYPE PcGts {doctype}>{PAGE.replace('田', '&x;')}", "a.xml"))
        assert "秘密" not in str(caught.value)


@pytest.mark.parametrize("kind", SAMPLES)
def test_damaged_files_give_pages_or_a_clear_error(saved, kind):
    rng, text, pages = random.Random(kind), SAMPLES[kind], []
    patches = [*"<>\"'[]{},\t\n\0&-0x", "", "null", "1e999", "NaN", "[]", "{}", '""', "\\ud800", "<!-- -->"]
    for _ in range(150):
        start = rng.randrange(len(text))
        damaged = text[:start] + rng.choice(patches) + text[start + rng.choice([0, 1, 2, 6, 40]) :]
        with contextlib.suppress(HomoglyphError):
            pages += read_pages(saved(damaged))
    assert pages
    assert all(line.box.x0 <= line.box.x1 and line.box.y0 <= line.box.y1 for page in pages for line in page.lines)


@pytest.mark.parametrize("kind", ENGINE_JSON)
def test_json_of_the_wrong_shape_gives_pages_or_a_clear_error(saved, kind):
    rng, pages = random.Random(kind), []

    def changed(value):
        if rng.random() < 0.04:
            return rng.choice([None, 1, "x", [], {}, [value], True, [[]]])
        if isinstance(value, dict):
            return {key: changed(each) for key, each in value.items() if rng.random() > 0.04}
        return list(map(changed, value)) if isinstance(value, list | tuple) else value

    for _ in range(200):
        with contextlib.suppress(HomoglyphError):
            pages += read_pages(saved(json.dumps(changed(ENGINE_JSON[kind])), "a.json"))
    assert any(page.text == "山川\n田" for page in pages)


def test_files_written_by_real_tools(shared_data):
    def text(name):
        (page,) = read_pages(shared_data / "formats" / name)
        return page.text

    plain = (shared_data / "formats/tesseract/agmu2_006.txt").read_text("utf-8").replace(" ", "").strip()
    assert [text(f"tesseract/agmu2_006.{suffix}") for suffix in ("hocr", "xml", "tsv")] == [plain] * 3
    assert text("rapidocr/agmu2_006.json") == text("rapidocr/agmu2_006.word_results.json") != ""
    answer = json.loads((shared_data / "formats/google_vision/jptest2.jpg.json").read_bytes())["responses"][0]
    assert text("google_vision/jptest2.jpg.json") == answer["fullTextAnnotation"]["text"].strip()
    assert [len(page.lines) for page in read_pages(shared_data / "formats/page_xml")] == [54, 12]
    assert [len(page.lines) for page in read_pages(shared_data / "formats/ndlocr_lite")] == [26, 144]


def test_a_reading_table_may_hold_numbers_as_a_sheet_shows_them(saved):
    (page,) = read_pages(saved('x0,y0,x1,y1,text,confidence\n990,0,"1,010",20,山,95%\n', "r.csv"))
    assert page.lines[0].glyphs[0] == Glyph("山", Box(990, 0, 1010, 20), 0.95)
