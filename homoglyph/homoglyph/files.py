"""Writing outputs whole, and never over an input."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from homoglyph.errors import HomoglyphError

PathLike = str | os.PathLike[str]
_UNDECODED = re.compile("[\udc80-\udcff]+")


def legible(text: str) -> str:
    """`text`, with the bytes of a file's name that the locale could not decode shown as UTF-8, or else as %8e%91.

    Python keeps such bytes as half characters, which no output can hold. Unpacking a zip from Windows makes them.
    """

    def shown(run: re.Match[str]) -> str:
        return run[0].encode(errors="surrogateescape").decode(errors="backslashreplace").replace("\\x", "%")

    return _UNDECODED.sub(shown, text)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, with the same suffix, that replaces it only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise HomoglyphError(f"{path} is a folder or a device, so no file can take its place. Choose another output.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        # A full disk names no file, and the draft's name means nothing to the user.
        if error.errno and str(error.filename or draft) == str(draft):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise
    finally:
        with suppress(OSError):  # a read-only disk refuses even to delete what is not there
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, whole or not at all."""
    with written_whole(path) as draft:
        draft.write_bytes(legible(text).encode())


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Stop if `output` is one of `inputs`, under any name."""
    for source in inputs:
        if output.exists() and source.exists() and output.samefile(source):
            raise HomoglyphError(f"{output} is also an input. Choose another output.")


def natural_order(file: Path) -> list[int | str]:
    """A sort key that puts page 2 before page 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", file.stem))]
