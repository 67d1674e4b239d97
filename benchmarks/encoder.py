"""The glyph encoder's accuracy and speed.

    python benchmarks/encoder.py fonts [--model DIR] [--lang ja]    held-out characters in held-out faces
    python benchmarks/encoder.py books --data DIR                   real woodblock glyphs that the engine read rightly
    python benchmarks/encoder.py crops --data DIR -o DIR            those glyphs as collections, for `bench zero-shot`
    python benchmarks/encoder.py descriptions --data DIR            naming glyphs by their descriptions alone
    python benchmarks/encoder.py speed                              against the paper's ViT-B

`fonts` and `speed` need the train extra; `fonts` also needs the held-out families (see docs/model.md).
"""

import argparse
import csv
import time
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

import homoglyph
from homoglyph.formats.images.files import open_image
from homoglyph.glyphs.fonts import draw_glyph, find_faces, packaged_faces, select_faces
from homoglyph.glyphs.neighbours import answer_codes
from homoglyph.glyphs.prepare import prepare_images
from homoglyph.glyphs.space import load_space
from homoglyph.recipes import read_recipe, recipe_path
from homoglyph.text.scripts import LANGS, from_code_points, level, repertoire
from homoglyph_synth.train.recipe import EncoderRecipe

REGIONS = {"zhs": "SC", "zht": "TC", "ja": "JP", "ko": "KR"}
FAMILIES = {
    "zhs": ["WenQuanYi Micro Hei"],
    "zht": ["WenQuanYi Micro Hei", "cwTeXMing", "cwTeXYen"],
    "ja": ["BIZ UDMincho", "MotoyaLMaru"],
    "ko": ["Baekmuk Batang", "Baekmuk Dotum"],
}


def held_out_images(lang, faces):
    """Each test character of the script in each of its held-out faces, with the paper's augmentation at 224 pixels."""
    import torch

    from homoglyph_synth.train.glyph_set import split_of
    from homoglyph_synth.train.paper import as_in_paper

    assert set(FAMILIES[lang]) <= set(
        read_recipe(recipe_path("shipped", "train"), EncoderRecipe).data.held_out_families
    )
    torch.manual_seed(0)
    for face in select_faces(faces, FAMILIES[lang]):
        for char in repertoire(lang):
            if split_of(char) == "test" and (glyph := draw_glyph(face, char, 224)):
                ink = as_in_paper(prepare_images([glyph], 224))[0].permute(1, 2, 0).numpy()
                yield char, Image.fromarray((255 * (1 - ink)).round().astype(np.uint8))


def fonts(arguments):
    faces, encoder = find_faces(), load_space(arguments.model).encoder
    print("script  images  candidates  against Noto Serif  against the table")
    for lang in [arguments.lang] if arguments.lang else LANGS:
        truth, images = zip(*held_out_images(lang, faces), strict=True)
        [reference], chars = select_faces(faces, [f"Noto Serif CJK {REGIONS[lang]} Regular"]), repertoire(lang)
        gallery = encoder.embed(prepare_images([draw_glyph(reference, char, 64) for char in chars], encoder.size))
        nearest = (encoder.embed(prepare_images(images, encoder.size)) @ gallery.T).argmax(axis=1)
        named = homoglyph.recognize(images, candidates=chars, lang=lang, model=arguments.model).best
        rates = (np.mean(np.array(found) == truth) for found in ([chars[row] for row in nearest], named))
        print(f"{lang:6}  {len(truth):6}  {len(chars):10}  {next(rates):18.1%}  {next(rates):17.1%}", flush=True)


def book_glyphs(book):
    tables = (
        csv.DictReader((book / name).read_text("utf-8").splitlines(), delimiter="\t")
        for name in ("reading.tsv", "truth.tsv")
    )
    rows = [row | label for row, label in zip(*tables, strict=True)]
    images = []
    for name, glyphs in groupby((row for row in rows if row["kind"] == "ok"), lambda row: row["page"]):
        page = open_image(next((book / "pages").glob(f"{name}.*"))).convert("L")
        images += [page.crop([int(row[edge]) for edge in ("x0", "y0", "x1", "y1")]) for row in glyphs]
    return images, [row["truth"] for row in rows if row["kind"] == "ok"], {row["truth"] for row in rows}


def books(arguments):
    for book in sorted((arguments.data / "books").iterdir()):
        images, truth, own = book_glyphs(book)
        space = load_space(arguments.model)
        own = [char for char in own if len(char) == 1 and ord(char) in space.codes]
        for label, candidates in ((f"its own {len(own):,}", own), (f"all {len(space.codes):,}", None)):
            named = homoglyph.recognize(images, candidates=candidates, model=arguments.model).best
            print(
                f"{book.name}, {len(truth):,} glyphs, among {label}: {np.mean(np.array(named) == truth):.1%}",
                flush=True,
            )


def crops(arguments):
    arguments.output.mkdir(exist_ok=True)
    for book in sorted((arguments.data / "books").iterdir()):
        images, truth, _ = book_glyphs(book)
        np.savez_compressed(arguments.output / book.name, images=255 - prepare_images(images, 64), labels=truth)


def descriptions(arguments):
    """Test characters, which neither encoder trained on, are offered by description only; the others as themselves."""
    from homoglyph_synth.train.glyph_set import split_of

    table = homoglyph.load_ids(next((arguments.data / "ids").iterdir()))
    everyone = [char for char in from_code_points(answer_codes(load_space(arguments.model))) if char >= "\u3400"]
    [face] = select_faces(find_faces(), ["WenQuanYi Micro Hei Regular"])
    chars = repertoire("zht")
    sets = {face.name: ([draw_glyph(face, char, 40) for char in chars], chars, chars)}
    sets |= {book.name: book_glyphs(book) for book in sorted((arguments.data / "books").iterdir())}
    for name, (images, truth, own) in sets.items():
        own = set(own) & set(everyone)
        trees = {char: table.tree(char, "written", "zht") for char in own if split_of(char) == "test"}
        described = {char: str(tree) for char, tree in trees.items() if tree.parts}
        hidden = np.isin(list(truth), list(described))
        for label, among in (("its own", own), ("all", everyone)):
            candidates = [described.get(char, char) for char in among]
            named = homoglyph.recognize(images, candidates=candidates, model=arguments.model).best
            right = np.array(named) == [described.get(char, char) for char in truth]
            taken = np.isin(named, list(described.values()))[~hidden]
            print(
                f"{name}, among {label} {len(among):,}: {right[hidden].mean():.1%} of {hidden.sum():,} glyphs of "
                f"{len(described):,} described characters; descriptions took {taken.mean():.1%} of the other glyphs"
            )


def rate(job, count):
    job()
    start = time.perf_counter()
    job()
    return count / (time.perf_counter() - start)


def speed(arguments):
    start = time.perf_counter()
    space = load_space(arguments.model)
    print(f"loading {len(space.codes):,} vectors: {time.perf_counter() - start:.3f} s")
    face = packaged_faces()[0]
    images = [draw_glyph(face, char, 40) for char in level("zht", 1)] * 4
    prepared = prepare_images(images, space.encoder.size)
    ours = rate(lambda: space.encoder.embed(prepared), len(images))
    whole = rate(lambda: space.encoder.embed(prepare_images(images, space.encoder.size)), len(images))
    named = rate(lambda: homoglyph.recognize(images, model=arguments.model), len(images))

    import timm
    import torch

    vit = timm.create_model("vit_base_patch16_224.dino", num_classes=0).eval()  # weights do not change its speed
    with torch.inference_mode():
        peer = rate(lambda: vit(torch.rand(24, 3, 224, 224)), 24)
    print(f"glyphs a second: network {ours:,.0f}; with preparation {whole:,.0f}; recognize, among all {named:,.0f}")
    print(f"ViT-B/16 at 224 pixels in float32: {peer:.1f}; ratio of the networks {ours / peer:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["fonts", "books", "crops", "descriptions", "speed"])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--lang", choices=LANGS)
    parser.add_argument("--data", type=Path, help="a folder with books/NAME/{pages/,reading.tsv,truth.tsv}")
    parser.add_argument("-o", "--output", type=Path)
    given = parser.parse_args()
    {part.__name__: part for part in (fonts, books, crops, descriptions, speed)}[given.part](given)
