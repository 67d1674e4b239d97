"""Readers that are not engines: the images go out as files, and the readings come back as a table or as text files."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from homoglyph.errors import HomoglyphError
from homoglyph.files import settled, written_whole
from homoglyph.formats.tables.files import read_table, text_column
from homoglyph.formats.text import read_text
from homoglyph_bench.store import read_shard


def export_images(shards: Sequence[Path], folder: Path) -> int:
    """Write each image as ID.png, and count them. The id holds no hint of the text, and always names the same bytes."""
    for path, png in _images(shards, folder):
        if path.is_file() and path.read_bytes() != png:
            raise HomoglyphError(f"{path} is not the image that `homoglyph bench` wrote. Move or delete it.")
    count = 0
    for path, png in _images(shards, folder):
        with written_whole(path) as draft:
            draft.write_bytes(png)
        count += 1
    return count


def _images(shards: Sequence[Path], folder: Path) -> Iterator[tuple[Path, bytes]]:
    for shard in shards:
        for row in read_shard(shard, ["id", "image"]).to_pylist():
            yield settled(folder / f"{row['id']}.png"), row["image"]["bytes"]


def read_readings(path: Path, encoding: str | None = None) -> dict[str, str]:
    """Text by image id, from a folder of ID.txt files or a table with the columns `image` and `text`."""
    if not path.exists():
        raise HomoglyphError(f"The readings {path} do not exist. To get the images to read, use --export-images.")
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.suffix.lower() == ".txt")
        pairs = [(file.name, _file_text(file, encoding)) for file in files]
    else:
        table = read_table(path, encoding=encoding, columns=["image", "text"])
        pairs = list(zip(text_column(table, "image", path), text_column(table, "text", path), strict=True))
    readings: dict[str, str] = {}
    for image, text in pairs:
        name = PureWindowsPath(image.strip()).name.split(".")[0].lower()  # splits at either kind of slash
        if name and readings.setdefault(name, text.strip()) != text.strip():
            raise HomoglyphError(f"{path} has two different readings of {name}.")
    return readings


def _file_text(file: Path, encoding: str | None) -> str:
    """A few characters are too few to detect an encoding from, and OCR programs write UTF-8."""
    return read_text(file, encoding=encoding or "utf-8")
