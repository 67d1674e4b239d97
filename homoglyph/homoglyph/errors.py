"""The error that a user can mend."""

from importlib.util import find_spec

# The extras that are not engines, and their modules.
EXTRAS = {
    "train": ("torch", "torchvision", "timm", "onnx", "onnxscript"),
    "datasets": ("datasets",),
    "dask": ("distributed",),
    "ocrmypdf": ("ocrmypdf",),
}


class HomoglyphError(ValueError):
    """A mistake in the input or the installation. The message names the file, row, column or extra at fault."""


def require_version(source: object, found: object, known: int | str) -> None:
    """Stop unless `found`, the format version that `source` states, is the one that this release reads."""
    if found != known and str(found) != str(known):  # an editor may have made it 1.0 or "1"
        raise HomoglyphError(f"{source} has format version {found}; this homoglyph reads {known}.")


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless `modules`, by default those in `EXTRAS`, are installed. Imports none."""
    for module in modules or EXTRAS[extra]:
        if find_spec(module) is None:
            raise HomoglyphError(
                f"{module} is not installed. In your clone of homoglyph, add the '{extra}' extra: "
                f'pip install ".[{extra}]" (or: uv sync --extra {extra})'
            )
