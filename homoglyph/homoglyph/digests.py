"""Hashes that say whether two files, or two sets of settings, are the same."""

import hashlib
import json
from pathlib import Path


def file_digest(path: Path) -> str:
    """SHA-256, in hex."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def value_digest(*values: object) -> str:
    """SHA-256, in hex, of anything that JSON can hold. The same in every process and on every machine."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
