"""Progress of long work."""

from typing import Any

from tqdm import tqdm


def progress(label: str, total: float | None, unit: str = "it") -> Any:
    """A bar to use in a `with` block and advance with `.update(n)`. It shows only on a terminal, after a second."""
    return tqdm(desc=label, total=total, unit=unit, disable=None, delay=1, leave=False)
