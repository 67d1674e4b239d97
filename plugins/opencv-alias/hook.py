"""Points pip at this folder when it builds homoglyph. uv has `tool.uv.sources` for that."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AliasHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        folder = Path(self.root, "plugins", "opencv-alias").resolve()
        build_data["dependencies"].append(f"opencv-contrib-python @ {folder.as_uri()} ; extra == 'paddleocr'")
