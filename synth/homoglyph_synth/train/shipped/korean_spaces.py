"""Fit and measure the weights that tell Korean spaces from the other breaks in Tesseract's files.

    python -m homoglyph_synth.train.shipped.korean_spaces FONT_FOLDER

Needs the `tesseract` command with `kor`. The folder held Debian's fonts-nanum, fonts-unfonts-core and fonts-baekmuk.
A break's label is whether Tesseract's own plain text has a space there. The sentences are model-written.
"""

import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from sklearn.linear_model import LogisticRegression

from homoglyph.formats.ocr.pieces import Piece
from homoglyph.formats.ocr.tesseract_words import Signs, signs_of_spaces, tesseract_gaps
from homoglyph.formats.readings import read_pages
from homoglyph.glyphs.fonts import Face, draws, find_faces, load_font

FITTED = [
    "오늘 아침에는 비가 많이 내렸다",
    "서울특별시 종로구 세종대로 175",
    "회사의 자본금은 250,000원이며 직원은 38명이다.",
    '그는 "내일 다시 오겠다"고 말했다.',
    "한국은행(BOK)은 2014년 12월 25일에 금리를 올렸다",
    "이 책은 우리 역사와 문화를 이해하는 데 도움이 된다",
    "주식회사 한빛전자",
    "아이들이 학교에 가고, 어머니는 시장에 가신다.",
    "제3장 국회의 구성과 권한",
    "부산에서 KTX를 타면 세 시간이 걸린다",
    "산과 강 사이에 작은 마을이 있다",
    "대한상공회의소",
]
HELD_OUT = [
    "가을이 되면 들판의 벼가 누렇게 익는다",
    "경기도 수원시 팔달구 효원로 241",
    "올해 수출액은 지난해보다 12.5% 늘어난 것으로 나타났다.",
    "도서관은 오전 9시부터 오후 6시까지 문을 연다",
    "새로 산 TV가 고장 나서 수리를 맡겼다",
    "농업협동조합중앙회",
    "할아버지께서는 늘 '정직하게 살라'고 하셨다.",
    "위원회는 다음 달에 보고서를 제출할 예정이다",
    "바람이 불고, 눈이 오고, 길이 얼었다",
    "제2조(정의) 이 법에서 쓰는 말의 뜻은 다음과 같다",
]
LINES_A_PAGE = 9


def breaks(faces: list[Face], sentences: list[str], folder: Path) -> Iterator[tuple[Signs, bool, bool]]:
    """Each break beside Hangul: its signs, whether the shipped weights take it for a space, and whether it is one."""
    rng = random.Random(0)
    for face, size in ((face, size) for face in faces for size in (26, 42)):
        leading = size * rng.choice([1.5, 1.8, 2.1])
        image = Image.new("L", (size * 32, round(leading * (LINES_A_PAGE + 2))), 255)
        for k, sentence in enumerate(rng.sample(sentences, LINES_A_PAGE)):
            ImageDraw.Draw(image).text((size, size + k * leading), sentence, 0, load_font(face, size))
        image.filter(ImageFilter.GaussianBlur(0.5)).save(folder / "p.png")
        command = ["tesseract", "p.png", "p", "-l", "kor", "--psm", "6", "txt", "tsv"]
        subprocess.run(command, cwd=folder, env=os.environ | {"OMP_THREAD_LIMIT": "1"}, check=True, capture_output=True)
        texts = filter(str.strip, (folder / "p.txt").read_text("utf-8").split("\n"))
        for text, line in zip(texts, read_pages(folder / "p.tsv")[0].lines, strict=True):
            words, end = [[Piece(glyph)] for glyph in line.glyphs if glyph.text.strip()], 0
            for (piece,), signs, found in zip(words, signs_of_spaces(words), tesseract_gaps(words), strict=False):
                end = text.index(piece.glyph.text, end) + len(piece.glyph.text)
                if signs:
                    yield signs, found, text[end] == " "


def main(fonts: Path) -> None:
    usable = [face for face in find_faces([fonts]) if draws(face, "".join(FITTED + HELD_OUT))]
    faces = list({face.family: face for face in reversed(usable) if fonts in face.path.parents}.values())
    with TemporaryDirectory() as folder:
        for name, own, sentences in (("fitted", faces[::2], FITTED), ("held out", faces[1::2], HELD_OUT)):
            signs, found, true = map(np.array, zip(*breaks(own, sentences, Path(folder)), strict=True))
            print(f"{name}: {len(own)} faces, {len(true):,} breaks, {true.sum():,} spaces, {sum(found != true)} wrong")
            if name == "fitted":
                model = LogisticRegression(C=100, max_iter=1000).fit(signs, true)
                print("weights", model.coef_[0].round(1), "bias", model.intercept_.round(1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
