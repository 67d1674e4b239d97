"""The real OCRmyPDF, with the text extracted again from what it writes."""

import json
import shutil
import subprocess
import sys

import pypdfium2
import pytest
from PIL import Image

from books.bookmaking import COLUMNS, print_page
from homoglyph.pages import Box, Glyph, Line, Page
from homoglyph_plugins.engines.rapid import RapidEngine

ocrmypdf = pytest.importorskip("ocrmypdf", reason="the ocrmypdf extra is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="OCRmyPDF needs the tesseract program")
PAGES = [COLUMNS[3:6], COLUMNS[14:16]]
DPI = 144


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    """A vertical page, a horizontal one and a blank one; and the first one's true reading."""
    folder = tmp_path_factory.mktemp("scan")
    truth = print_page(folder, PAGES[0], "p1")
    print_page(folder, PAGES[1], "p2", vertical=False)
    first, second = (Image.open(folder / f"{name}.png") for name in ("p1", "p2"))
    rest = [second, Image.new("L", (200, 200), 255)]
    first.save(folder / "scan.pdf", save_all=True, append_images=rest, resolution=DPI, quality=95)
    return folder / "scan.pdf", truth


def extracted(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [page.get_textpage().get_text_range().split() for page in pdf]


def ocr(source, target, **options):
    return ocrmypdf.ocr(source, target, **{"jobs": 1, "optimize": 0, "progress_bar": False} | options)


def test_the_text_layer_is_the_corrected_reading(scan, tmp_path, monkeypatch):
    read_page = RapidEngine.read_page

    def misread(engine, image, name):
        page = read_page(engine, image, name)
        lines = (
            Line(line.name, tuple(Glyph(g.text.replace("犯", "魚"), g.box, g.confidence) for g in line.glyphs))
            for line in page.lines
        )
        return Page(name, tuple(lines), page.size)

    monkeypatch.setattr(RapidEngine, "read_page", misread)
    (source, truth), output, text = scan, tmp_path / "out.pdf", tmp_path / "out.txt"
    ocr(source, output, homoglyph=True, language=["chi_tra"], sidecar=text, homoglyph_review=tmp_path / "review")
    assert extracted(output) == [*PAGES, []]
    assert [page.split() for page in text.read_text("utf-8").split("\f")] == [*PAGES, []]
    assert json.loads((tmp_path / "review" / "summary.json").read_bytes())["corrections"] >= 2
    with pypdfium2.PdfDocument(output) as pdf:
        layer = pdf[0].get_textpage()
        left, bottom, right, top = (side * DPI / 72 for side in layer.get_charbox(layer.search("亂").get_next()[0]))
    (box,) = (glyph.box for line in truth.lines for glyph in line.glyphs if glyph.text == "亂")
    assert box.x0 < (left + right) / 2 < box.x1
    assert box.y0 < truth.size[1] - (bottom + top) / 2 < box.y1


def test_the_command_with_worker_processes(scan, tmp_path):
    options = ["--homoglyph", "--no-use-threads", "--jobs", "2", "--force-ocr", "-O0", "-q"]
    subprocess.run([sys.executable, "-m", "ocrmypdf", *options, scan[0], tmp_path / "out.pdf"], check=True)
    assert extracted(tmp_path / "out.pdf") == [*PAGES, []]


def test_a_scan_with_no_text_gets_none(scan, tmp_path):
    assert ocr(scan[0], tmp_path / "out.pdf", homoglyph=True, pages="3") == 0
    assert extracted(tmp_path / "out.pdf") == [[], [], []]


def test_unasked_it_imports_nothing_and_tesseract_reads(scan, tmp_path):
    program = (
        "import sys, ocrmypdf; ocrmypdf.ocr(*sys.argv[1:], pages='3', optimize=0, progress_bar=False);"
        "print(*sorted(name for name in sys.modules if name.startswith('homoglyph')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, scan[0], tmp_path / "out.pdf"], capture_output=True, check=True
    )
    assert done.stdout.split() == [
        b"homoglyph_plugins",
        b"homoglyph_plugins.hosts",
        b"homoglyph_plugins.hosts.ocrmypdf_hooks",
    ]
    with pypdfium2.PdfDocument(tmp_path / "out.pdf") as pdf:
        assert "Tesseract" in pdf.get_metadata_value("Creator")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": ["deu"]}, "one of chi_sim, chi_tra, jpn, kor as -l, not deu"),
        ({"language": ["jpn", "kor"]}, r"not jpn\+kor"),
        ({"homoglyph_engine": "abbyy"}, "no engine named 'abbyy'"),
        ({"ocr_engine": "none"}, "omit --ocr-engine"),
        ({"homoglyph_review": __file__}, "needs a folder"),
    ],
)
def test_mistakes_get_a_message_and_no_output(scan, tmp_path, options, message):
    with pytest.raises(ocrmypdf.BadArgsError, match=message):
        ocr(scan[0], tmp_path / "out.pdf", homoglyph=True, **options)
    assert not (tmp_path / "out.pdf").exists()


def test_the_layer_holds_any_character_in_columns_of_any_length(tmp_path):
    from homoglyph_plugins.hosts.text_layer import write_text_layer

    texts = ["𠮷野家の葛\U000e0100城", "一", "한국 1984", "".join(map(chr, range(0x4E00, 0x4E00 + 120)))]
    boxes = (Box(400 - 50 * k, 10, 430 - 50 * k, 10 + 30 * len(text)) for k, text in enumerate(texts))
    lines = tuple(Line("", (Glyph(text, box),)) for text, box in zip(texts, boxes, strict=True))
    write_text_layer(Page("p", lines), (500, 4000), (300, 300), tmp_path / "layer.pdf")
    assert extracted(tmp_path / "layer.pdf") == [" ".join(texts).split()]
