"""Scores and benchmarks, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from homoglyph.scoring.display import tables, visible
from homoglyph.scoring.summary import Data

_SHOWN = 8


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a file or a pipe gets each row on one line
    return console


def print_scores(summary: Data) -> None:
    console = _console()
    for table in tables(summary):
        console.print(table.title, style="bold")
        columns = (
            Column(name, justify="left" if k < table.labels else "right", overflow="fold")
            for k, name in enumerate(table.header)
        )
        drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, show_header=any(table.header))
        for row in table.rows:
            drawn.add_row(*row)
        if table.rows:
            console.print(drawn)
        console.print(table.note + "\n" if table.note else "", style="dim")
    for reading in summary["readings"]:
        pairs = [
            f"{visible(row['truth'])}→{visible(row['read'])} {row['count']:,}" for row in reading["confusions"][:_SHOWN]
        ]
        if pairs:
            console.print(reading["name"], style="bold")
            console.print(" Confusions: " + ", ".join(pairs))
        for habit in reading["habits"][:_SHOWN]:
            console.print(" Habit: " + "".join(map(_printable, habit["text"])))


def _printable(char: str) -> str:
    return char if char == " " else visible(char)


def print_benchmark(results: Data) -> None:
    """For each script: top-1 accuracy on the pairs that differ, a column a direction; then each engine's CER."""
    from homoglyph_bench.report import SCRIPT_NAMES

    console = _console()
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
        console.print(table)
        table = Table("Engine", box=box.SIMPLE_HEAD)
        for heading in ("CER", "corrected", "fixed", "broken", "failed images"):
            table.add_column(heading, justify="right")
        for label, engine in script["engines"].items():
            table.add_row(label, *_engine_cells(engine), f"{engine['failed']:,}")
        console.print(table)


def _engine_cells(engine: Data) -> list[str]:
    if not engine["images"]:
        return ["-"] * 4
    change = engine["correction"]
    return [
        f"{engine['cer']['value']:.1%}",
        f"{change['cer_after']:.1%}",
        f"{change['fixed']:,}",
        f"{change['broken']:,}",
    ]


def print_zero_shot(results: Data) -> None:
    from homoglyph_bench.zero_shot import summary_rows
    from homoglyph_synth.train.zero_shot.recipe import CLASSES, UNSEEN

    header, *rows = summary_rows(results)
    table = Table(*header, title=f"Top-1 on the last {len(UNSEEN):,} of {len(CLASSES):,} candidates")
    for row in rows:
        table.add_row(*row)
    _console().print(table)
