"""Telling a table or an image by its name, without importing the libraries that read it."""

from pathlib import Path

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
BINARY_SUFFIXES = (*WORKBOOK_SUFFIXES, ".parquet", ".dta")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", *BINARY_SUFFIXES)

_OPENED = "avif bmp dib gif j2k jfif jpe jpeg jpf jpg jpx jp2 mpo pbm pcx pgm png pnm ppm psd qoi tga tif tiff webp"
# Pillow opens these only with a plug-in. They are listed so that such a page is named, and not passed over.
_UNOPENED = "cr2 djv djvu dng heic heif jb2 jbig2 jxl jxr nef pam xdw"
IMAGE_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_OPENED} {_UNOPENED}".split())


def table_suffix(path: Path) -> str:
    """The suffix in lower case; for a gzipped text file, the one before .gz."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    return inner if suffix == ".gz" and inner not in BINARY_SUFFIXES else suffix
