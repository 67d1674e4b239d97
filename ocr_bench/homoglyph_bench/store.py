"""The data set on disk: Parquet shards in folders named by a hash of all that made them, a manifest and a card.

A shard is there whole or not at all, so the shards that exist are all the state that a killed run needs.
"""

import json
import os
import platform
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from homoglyph.digests import value_digest
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.files import settled, write_text, written_whole
from homoglyph.outputs import Outputs, Signature
from homoglyph_bench.plan import FORMAT_VERSION, Plan

RESULTS, REPORT, _CARD_FILE = "results.json", "report.html", "README.md"
_METADATA = {"homoglyph_format": str(FORMAT_VERSION)}
IMAGES = pa.schema(
    {"id": pa.string(), "image": pa.struct({"bytes": pa.binary(), "path": pa.string()}), "text": pa.string()}
    | {"name": pa.int64(), "view": pa.string(), "font": pa.string(), "level": pa.string()}
    | {"vertical": pa.bool_(), "seed": pa.int64()},
    # This entry makes `datasets` decode the images.
    _METADATA | {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})},
)
# A failed image has an `error`, and no `reading`: that is not the same as an empty one.
READINGS = pa.schema(
    {"id": pa.string(), "text": pa.string(), "reading": pa.string(), "confidence": pa.float32(), "error": pa.string()},
    _METADATA,
)
_PACKAGES = ("homoglyph", "pillow", "opencv-python-headless", "numpy", "pyarrow")
_CARD = """# Synthetic OCR benchmark

Made by `homoglyph bench`. Each name was rendered twice (views `a` and `b`), each time in a face and at a level of
degradation drawn at random. The default configuration holds the images, with a split for each script. Each other
configuration holds one engine's readings of the same rows. `manifest.json` has the versions, fonts and hashes.

```python
datasets.load_dataset("path/to/this/folder")
```

| Script | Names | Levels | Faces | Credit for the names |
|---|---|---|---|---|
"""


@dataclass(frozen=True, slots=True)
class Readings:
    """One engine's readings of one script's images. `settings` is a hash of its table in the recipe."""

    label: str
    images: str
    version: str
    settings: str

    @property
    def folder(self) -> str:
        # Our own version counts, since we prepare the images for the engine.
        return f"readings/{self.label}/{self.images}-{value_digest(self.version, version('homoglyph'))[:8]}"


class Store:
    """`outputs` also covers the results and the report beside the data set."""

    def __init__(self, output: Path, inputs: Iterable[Path] = ()) -> None:
        self.root = settled(output / "dataset")
        self._manifest = self.root / "manifest.json"
        if any(self.root.glob("[!.]*")):
            require_version(self.root, self._stored_version(), FORMAT_VERSION)
        paths = [output / RESULTS, output / REPORT, self._manifest, self.root / _CARD_FILE]
        self.outputs = Outputs("bench", paths, inputs, Signature(self._manifest, b'"homoglyph_format"'))

    def _stored_version(self) -> object:
        try:
            return json.loads(self._manifest.read_bytes())["homoglyph_format"]
        except (OSError, ValueError, KeyError, TypeError):
            raise HomoglyphError(f"{self.root} holds files, and is no benchmark. Choose another output.") from None

    def shards(self, plan: Plan, readings: Readings | None = None) -> list[Path]:
        """Of the images, or of these readings of them."""
        folder = self.root / (readings.folder if readings else f"images/{plan.key}")
        return [folder / f"test-{shard:05d}-of-{plan.shards:05d}.parquet" for shard in range(plan.shards)]

    def remember(self, readings: Readings) -> None:
        """Note finished readings, for a run in an environment that lacks the engine and so cannot ask its version."""
        write_text(self._note(readings.label, readings.images), json.dumps(asdict(readings), indent=2))

    def recall(self, plan: Plan, label: str, settings: str) -> Readings | None:
        try:
            readings = Readings(**json.loads(self._note(label, plan.key).read_bytes()))
        except (FileNotFoundError, TypeError, ValueError):
            return None
        whole = readings.settings == settings and all(map(Path.exists, self.shards(plan, readings)))
        return readings if whole else None

    def _note(self, label: str, images: str) -> Path:
        return self.root / "readings" / label / f"{images}.json"

    def describe(self, plans: Sequence[Plan], finished: Sequence[Readings]) -> dict[str, Any]:
        """Write the manifest and the card, which name the current shards only. Returns the manifest."""
        manifest = {
            "homoglyph_format": FORMAT_VERSION,
            "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
            "scripts": {plan.lang: _script_entry(plan, finished) for plan in plans},
        }
        text = json.dumps(manifest, indent=2, ensure_ascii=False)
        # The last is put in place first: a folder with a card and no manifest would not pass for a benchmark.
        self.outputs.write_texts({self.root / _CARD_FILE: _card(manifest["scripts"]), self._manifest: text})
        return manifest


def write_shard(path: Path, rows: list[dict[str, Any]], schema: pa.Schema) -> None:
    with written_whole(path) as draft, draft.open("wb") as stream:
        pq.write_table(pa.Table.from_pylist(rows, schema), stream)


def read_shard(path: Path, columns: list[str]) -> pa.Table:
    try:
        with pa.OSFile(os.fsencode(path)) as stream:
            return pq.ParquetFile(stream).read(columns, use_threads=False)
    except pa.ArrowException as error:
        raise HomoglyphError(f"{path} is damaged ({error}). Delete it, and the next run will make it again.") from None


def _script_entry(plan: Plan, finished: Sequence[Readings]) -> dict[str, Any]:
    style, source = plan.style, plan.source
    return {
        "images": f"images/{plan.key}",
        "names": len(source.names),
        "source": source.source,
        "credit": source.credit,
        "files": [{"file": name, "sha256": digest} for name, digest in source.files],
        "seed": style.seed,
        "levels": style.levels,
        "vertical": style.vertical,
        "fonts": [
            {"name": face.name, "file": face.path.name, "sha256": digest} for face, digest in style.faces.items()
        ],
        "engines": {r.label: {"version": r.version, "readings": r.folder} for r in finished if r.images == plan.key},
    }


def _card(scripts: Any) -> str:
    parts = {"default": {lang: script["images"] for lang, script in scripts.items()}}
    for lang, script in scripts.items():
        for label, engine in script["engines"].items():
            parts.setdefault(label, {})[lang] = engine["readings"]
    configs = [
        {"config_name": name, "data_files": [{"split": s, "path": f"{f}/test-*.parquet"} for s, f in splits.items()]}
        for name, splits in parts.items()
    ]
    languages = sorted({lang[:2] for lang in scripts})
    header = yaml.safe_dump({"language": languages, "task_categories": ["image-to-text"], "configs": configs})
    rows = (
        f"| {lang} | {s['names']:,} | {', '.join(s['levels'])} | {len(s['fonts'])} | {s['credit']} |\n"
        for lang, s in scripts.items()
    )
    return f"---\n{header}---\n\n{_CARD}{''.join(rows)}"
