from pathlib import Path

import click

from homoglyph_bench.commands._options import (
    INPUT_FILE,
    encoding_option,
    lang_option,
    model_option,
    workers_option,
)

_IMAGES_AT_ONCE = 2048


@click.command("recognize")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=INPUT_FILE)
@click.option("--candidates", metavar="CHARS", help="Choose among these characters.  [default: all]")
@click.option("--candidates-from", type=INPUT_FILE, help="Choose among the characters of this text file.")
@click.option("--top", type=click.IntRange(1, 1000), default=1, show_default=True, help="Answers an image.")
@lang_option
@encoding_option
@model_option
@workers_option
def command(
    images: tuple[Path, ...],
    candidates: str | None,
    candidates_from: Path | None,
    top: int,
    lang: str | None,
    encoding: str | None,
    model: Path | None,
    workers: int | None,
) -> None:
    """Name the one glyph in each image.

    Prints the file, the character and its cosine, with tabs between.

    \b
    Example:
      homoglyph recognize glyph.png --top 3
    """
    import unicodedata

    from homoglyph.formats.images import open_image
    from homoglyph.formats.text import read_text
    from homoglyph.progress import progress
    from homoglyph.recognition.prototypes import recognize

    if candidates_from:
        candidates = (candidates or "") + read_text(candidates_from, encoding=encoding)
    among = None if candidates is None else set(unicodedata.normalize("NFC", candidates))
    with progress("Recognising", len(images), "image") as bar:
        for start in range(0, len(images), _IMAGES_AT_ONCE):
            paths = images[start : start + _IMAGES_AT_ONCE]
            opened = list(map(open_image, paths))
            found = recognize(opened, candidates=among, top=top, lang=lang, workers=workers, model=model)
            for path, chars, cosines in zip(paths, found.characters, found.cosines, strict=True):
                for answer in [f"{char}\t{cosine:.3f}" for char, cosine in zip(chars, cosines, strict=True)] or ["\t"]:
                    click.echo(f"{path}\t{answer}")
            bar.update(len(paths))
