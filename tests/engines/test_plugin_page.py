"""The example of docs/engine-plugins.md, built and installed by pip, and run as the page says."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from homoglyph_synth.rendering import render_page

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "engine-plugins.md").read_text("utf-8")
LINES = ["東京都港區", "愛知縣豐橋"]


def block(language):
    (found,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return found


def test_the_example_installs_and_reads(run, face, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("squares", "pages"):
        Path(folder).mkdir()
    Path("squares/pyproject.toml").write_text(block("toml"), "utf-8")
    Path("squares/squares.py").write_text(block("python"), "utf-8")
    render_page(LINES, face, size=40)[0].save("pages/p1.png")
    install, *commands = map(shlex.split, block("sh").splitlines())
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--quiet", "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, *offline], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    for command in commands:
        run(*command[1:], "--workers", 1)
    assert Path("review/corrected.txt").read_text("utf-8").split() == LINES
    assert "squares 1.0" in json.dumps(json.loads(Path("bench-squares/results.json").read_bytes()))
