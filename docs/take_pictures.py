"""Take the manual's pictures from real runs on examples/. Needs Chromium and the `dev` group.

python docs/take_pictures.py [NAME...]
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
BOOK = "examples/book"
# Each picture's command, the page that it writes, and how much of that to show.
REPORTS = {
    "review": (f"flag {BOOK}/pages --reading {BOOK}/rapidocr.csv -o out", "out/report.html", 750),
    "score": (f"score {BOOK}/truth {BOOK}/rapidocr.csv {BOOK}/tesseract.csv -o out", "out/report.html", 660),
    "bench": ("bench --count 200 -o out", "out/report.html", 470),
    "link": ("link examples/scanned.csv examples/registry.csv --on name --on town --report out.html", "out.html", 1120),
}


def save(image: Image.Image, name: str) -> None:
    image.convert("RGB").quantize(128).save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def photograph(name: str, folder: Path) -> None:
    command, report, height = REPORTS[name]
    shutil.copytree(ROOT / "examples", folder / "examples")
    subprocess.run(["homoglyph", *shlex.split(command)], cwd=folder, check=True)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1200, "height": height})
        page.goto((folder / report).as_uri(), wait_until="networkidle")
        page.screenshot(path=folder / "screen.png")
    save(Image.open(folder / "screen.png"), name)


def show_glyphs() -> None:
    sheet = Image.new("L", (288, 128), "white")
    for place, name in enumerate(("worn", "invented")):
        glyph = Image.open(ROOT / "examples" / "glyphs" / f"{name}.png")
        sheet.paste(ImageOps.contain(glyph, (128, 128)), (160 * place, 0))
    save(sheet, "glyphs")


if __name__ == "__main__":
    for name in sys.argv[1:] or [*REPORTS, "glyphs"]:
        if name == "glyphs":
            show_glyphs()
        else:
            with TemporaryDirectory() as folder:
                photograph(name, Path(folder))
