"""The README's and the linking page's examples, run as written."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from homoglyph_bench.cli import main

ROOT = Path(__file__).resolve().parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/linking.md"])
def test_examples(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for block in blocks(page, "python"):
        exec(block, {})
    for line in "".join(blocks(page, "sh")).splitlines():
        if "examples/" in line:
            run(*shlex.split(line.removeprefix("uv run "), comments=True)[1:])
    assert '"・山.川商店","札幌市北区","004"' in (tmp_path / "linked.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "module", ["glyphs.neighbours", "matching.distance", "matching.search", "linking.correction", "linking.explanation"]
)
def test_docstrings(module):
    failed, attempted = doctest.testmod(import_module(f"homoglyph.{module}"))
    assert attempted
    assert not failed


@pytest.mark.parametrize("command", main.list_commands(None))
def test_help_has_an_example(run, command):
    assert re.search(rf"Examples?:\n\s+homoglyph {command}", run(command, "--help").stdout)


def test_help_loads_nothing_heavy():
    program = (
        "import sys, homoglyph_bench.cli as c; c.main(['-h'], standalone_mode=False); exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=False).returncode == 0
