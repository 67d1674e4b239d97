"""A benchmark's results, as a page."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from homoglyph.html import data_uri, render_page
from homoglyph_bench.evaluation import BASELINE, CLEAN_LIST
from homoglyph_bench.plan import Plan
from homoglyph_bench.store import Store, read_shard
from homoglyph_synth.degradation import LEVELS

SCRIPT_NAMES = {"zhs": "Simplified Chinese", "zht": "Traditional Chinese", "ja": "Japanese", "ko": "Korean"}
_HTML_LANGS = {"zhs": "zh-Hans", "zht": "zh-Hant", "ja": "ja", "ko": "ko"}
_SHOWN_METHODS = (BASELINE, "homoglyph", "calibrated")


def render_report(results: dict[str, Any], plans: Sequence[Plan], store: Store) -> str:
    methods = results["methods"]
    return render_page(
        Path(__file__).parent / "templates" / "bench.html",
        results=results,
        pictures={plan.lang: _pictures(plan, results["scripts"][plan.lang], store) for plan in plans},
        shown_methods=[method for method in _SHOWN_METHODS if method in methods] or methods[:3],
        script_names=SCRIPT_NAMES,
        html_langs=_HTML_LANGS,
        levels=list(LEVELS),
        clean_list=CLEAN_LIST,
    )


def _pictures(plan: Plan, figures: dict[str, Any], store: Store) -> dict[tuple[int, str], dict[str, Any]]:
    """The images of the first direction's examples, by name and view."""
    wanted = {example["name"] for direction in figures["linkage"][:1] for example in direction["examples"]}
    shards, pictures = store.shards(plan), {}
    for shard in {name // plan.shard_names for name in wanted}:
        for row in read_shard(shards[shard], ["name", "view", "image", "font", "level", "vertical"]).to_pylist():
            if row["name"] in wanted:
                pictures[row["name"], row["view"]] = row | {
                    "uri": data_uri(Image.open(io.BytesIO(row["image"]["bytes"])))
                }
    return pictures
