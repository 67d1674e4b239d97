"""A benchmark's results, as a page and as a table for the terminal."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import Image
from rich import box
from rich.table import Table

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


def summary_tables(results: dict[str, Any]) -> Iterator[Table]:
    """For each script: top-1 accuracy on the pairs that differ, a column a direction; then each engine's CER."""
    for lang, script in results["scripts"].items():
        title = f"{SCRIPT_NAMES[lang]}, {script['names']:,} names"
        table = Table("Top-1 where the\ntwo texts differ", title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for direction in script["linkage"]:
            table.add_column(f"{direction['left']}\n→ {direction['right']}", justify="right")
        differing = [direction["differing"] for direction in script["linkage"]]
        shares = (d["differing"]["pairs"] / max(d["all"]["pairs"], 1) for d in script["linkage"])
        table.add_row("pairs that differ", *(f"{share:.1%}" for share in shares), style="dim")
        for method in results["methods"]:
            cells = (f"{d['methods'][method]['top1']['value']:.3f}" if d["pairs"] else "-" for d in differing)
            table.add_row(method, *cells)
        yield table
        table = Table("Engine", box=box.SIMPLE_HEAD)
        for heading in ("CER", "corrected", "fixed", "broken", "failed images"):
            table.add_column(heading, justify="right")
        for label, engine in script["engines"].items():
            table.add_row(label, *_engine_cells(engine), f"{engine['failed']:,}")
        yield table


def _engine_cells(engine: dict[str, Any]) -> list[str]:
    if not engine["images"]:
        return ["-"] * 4
    change = engine["correction"]
    return [
        f"{engine['cer']['value']:.1%}",
        f"{change['cer_after']:.1%}",
        f"{change['fixed']:,}",
        f"{change['broken']:,}",
    ]
