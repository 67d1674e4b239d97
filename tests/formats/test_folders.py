"""Nothing in a folder is passed over unsaid."""

import pytest
from PIL import Image, features

from formats.test_readings import ALTO, HOCR
from homoglyph import HomoglyphError
from homoglyph.formats.folders import same_names
from homoglyph.formats.images.pages import match_pages, page_images
from homoglyph.formats.readings import read_pages
from homoglyph.glyphs.fonts import draw_glyph, packaged_faces


def draw(folder, name, format=None, pages=1):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (Image.new("L", (30 + k, 20), 255) for k in range(pages))
    first.save(path, format, **({"save_all": True, "append_images": rest} if rest else {}))


def test_every_image_under_a_folder_is_a_page(tmp_path):
    names = ["a.jfif", "b.PBM", "c.jpe", "d.avif" if features.check("avif") else "d.png", "e.pdf"]
    for name in [*names, "vol10/p1.png", "vol2/p1.png", "__MACOSX/x.png", ".cache/x.png", "review/x.png"]:
        draw(tmp_path, name)
    draw(tmp_path, "f.001", "TIFF")
    draw(tmp_path, "vol2/rest.pdf", pages=2)
    draw(tmp_path, "vol2/rest_0001.png")
    for name in ("notes.txt", "review/report.html", "review/book.zip"):
        (tmp_path / name).write_text("x")
    (tmp_path / "vol2/loop").symlink_to(tmp_path)
    with page_images(tmp_path) as pages:
        assert {page.name: page.load().width for page in pages} == {
            **dict.fromkeys([*"abcde", "f.001", "vol2/p1", "vol2/rest_0001", "vol10/p1"], 30),
            "vol2/rest_0002": 31,
        }
        assert pages[-1].name == "vol10/p1"


@pytest.mark.parametrize("name", ["p2.heic", "p2.djvu", "p2.pdf"])
def test_a_page_that_cannot_be_opened_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0" * 40)
    draw(tmp_path, "p1.png")
    with page_images(tmp_path) as (_, page), pytest.raises(HomoglyphError, match=name):
        page.load()


def test_readings_in_subfolders_find_their_own_images(tmp_path):
    for volume, text in (("vol1", HOCR), ("vol2", ALTO.replace("田", "由"))):
        draw(tmp_path, f"pages/{volume}/p1.png")
        (tmp_path / "ocr/xml" / volume).mkdir(parents=True)
        (tmp_path / "ocr/xml" / volume / "p1.xml").write_text(text, "utf-8")
    read = read_pages(tmp_path / "ocr")
    with page_images(tmp_path / "pages") as images:
        matched = match_pages([page.name for page in read], images)
        assert [(matched[page.name].name, page.text[-1]) for page in read] == [("vol1/p1", "田"), ("vol2/p1", "由")]
        assert match_pages(["p1"], images) == {}


@pytest.mark.parametrize(
    ("wanted", "offered", "pairs"),
    [
        ("P01 ７ 8.0 x.txt", "p1.png 007 8 x", "P01=p1.png ７=007 8.0=8 x.txt=x"),
        ("1 01", "001 01", "01=01"),
        ("a/1 b/2", "1 2", "a/1=1 b/2=2"),
        ("a/1 b/1", "a_1 b_1", "a/1=a_1 b/1=b_1"),
        ("2023/1 2024/2", "2024/1 2023/2", ""),
        ("1.05 2", "1.5 2", "2=2"),
    ],
)
def test_names_match_only_where_there_is_no_doubt(wanted, offered, pairs):
    assert same_names(wanted.split(), offered.split()) == dict(pair.split("=") for pair in pairs.split())


def test_recognize_answers_for_every_page_of_a_tiff(run, tmp_path):
    first, second = (draw_glyph(packaged_faces()[0], char, 48) for char in "山川")
    first.save(path := tmp_path / "two.tif", save_all=True, append_images=[second])
    rows = [row.split("\t")[:2] for row in run("recognize", path, "--candidates", "山川田").stdout.splitlines()]
    assert rows == [[f"{path}#1", "山"], [f"{path}#2", "川"]]
