"""Telling a table by its name, without importing the libraries that read it."""

from pathlib import Path

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
BINARY_SUFFIXES = (*WORKBOOK_SUFFIXES, ".parquet", ".dta")
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", *BINARY_SUFFIXES)


def table_suffix(path: Path) -> str:
    """The suffix in lower case; for a gzipped text file, the one before .gz."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    return inner if suffix == ".gz" and inner not in BINARY_SUFFIXES else suffix
