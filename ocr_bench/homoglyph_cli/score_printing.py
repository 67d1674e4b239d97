"""The scores, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table

from homoglyph.scoring.display import tables, visible
from homoglyph.scoring.summary import Data

_SHOWN = 8


def print_summary(summary: Data) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a file or a pipe gets each row on one line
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
