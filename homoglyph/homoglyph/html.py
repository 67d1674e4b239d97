"""Self-contained HTML pages. Templates escape all text, so users' text stays text."""

import base64
import io
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from homoglyph.files import legible

_SHARED = Path(__file__).parent / "templates"


def render_page(template: Path, /, **values: object) -> str:
    """Fill `template`, which may extend "base.html" and import the macros of "charts.html"."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share, digits=1: f"{share:.{digits}%}"
    environment.filters["thousands"] = lambda count: f"{count:,}"
    return legible(environment.get_template(template.name).render(values))


def data_uri(image: Image.Image, kind: str = "png") -> str:
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
