from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from homoglyph_cli.commands._glyph_options import ids_option
from homoglyph_cli.commands._options import (
    INPUT_FILE,
    INPUT_PATH,
    OUTPUT_FILE,
    encoding_option,
    lang_option,
    model_option,
    workers_option,
)

if TYPE_CHECKING:
    from homoglyph.recognition.prototypes import Recognition

_IMAGES_AT_ONCE = 2048
_MOST_IN_A_PICTURE = 50


def _trained(images: Sequence[Path], candidates: str | None, given: dict[str, Any]) -> Callable[..., "Recognition"]:
    from homoglyph.errors import require_extra
    from homoglyph.formats.images.files import open_image
    from homoglyph.outputs import Outputs
    from homoglyph.recognition.ids_table import load_ids
    from homoglyph.recognition.prototypes import split_candidates
    from homoglyph_synth.train.zero_shot.recipe import CLASSES

    require_extra("train")
    from homoglyph_synth.train.zero_shot.stored import load_recogniser

    trained = load_recogniser(given["recogniser"])
    if picture := given["attention"]:
        with Outputs("recognize", [picture], images).writing(picture) as [draft]:
            trained.attention_sheet(list(map(open_image, images[:_MOST_IN_A_PICTURE]))).save(draft, "png")
    names = split_candidates(f"{CLASSES if candidates is None else candidates} {given['also']}")
    return partial(trained.recognize, names=names, index=trained.index(names, load_ids(given["ids"])))


@click.command("recognize")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=INPUT_FILE)
@click.option("--candidates", metavar="TEXT", help="Choose among these characters and descriptions.  [default: all]")
@click.option("--candidates-from", type=INPUT_FILE, help="Choose among those in this text file.")
@click.option("--also", metavar="TEXT", default="", help="Add these to the candidates, such as ⿰木⿱日月.")
@click.option("--top", type=click.IntRange(1, 1000), default=1, show_default=True, help="Answers an image.")
@lang_option
@encoding_option
@model_option
@workers_option
@click.option("--recogniser", type=INPUT_PATH, help="Use this folder from `homoglyph train zero-shot` instead.")
@ids_option
@click.option("--attention", type=OUTPUT_FILE, help="Draw where a predict recogniser looked in the first 50, as PNG.")
def command(images: tuple[Path, ...], candidates: str | None, top: int, **given: Any) -> None:
    """Name the one glyph in each image.

    Prints the file, the character and its cosine, with tabs between; the pages of a TIFF are FILE#1 and so on. A
    character that no font draws can be a candidate by its Ideographic Description Sequence.

    \b
    Examples:
      homoglyph recognize glyph.png --top 3
      homoglyph recognize glyph.png --also ⿰木⿱日月
    """
    from homoglyph.formats.images.pages import pages_in
    from homoglyph.formats.text import read_text
    from homoglyph.progress import progress
    from homoglyph.recognition.prototypes import recognize

    if given["candidates_from"]:
        candidates = f"{candidates or ''} {read_text(given['candidates_from'], encoding=given['encoding'])}"
    if given["recogniser"]:
        name = _trained(images, candidates, given)
    elif given["attention"] or given["ids"]:
        raise click.UsageError("--attention and --ids go with --recogniser.")
    else:
        name = partial(recognize, candidates=candidates, **{k: given[k] for k in ("also", "lang", "workers", "model")})
    pages = [page for path in images for page in pages_in(path)]
    with progress("Recognising", len(pages), "image") as bar:
        for start in range(0, len(pages), _IMAGES_AT_ONCE):
            batch = pages[start : start + _IMAGES_AT_ONCE]
            found = name([page.load() for page in batch], top=top)
            for page, chars, cosines in zip(batch, found.characters, found.cosines, strict=True):
                source = f"{page.path}#{page.number}" if page.number else page.path
                for answer in [f"{char}\t{cosine:.3f}" for char, cosine in zip(chars, cosines, strict=True)] or ["\t"]:
                    click.echo(f"{source}\t{answer}")
            bar.update(len(batch))
