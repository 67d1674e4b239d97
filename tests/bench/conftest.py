import json
import os
import shutil
from pathlib import Path

import pytest

NAMES = [first + second for first in "山川田中大小" for second in ("町", "村", "本市", "島区")]


@pytest.fixture(scope="session")
def plugin_folder(tmp_path_factory):
    """The engines of flaky_engines.py, installed as another package would install them."""
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copy(Path(__file__).with_name("flaky_engines.py"), folder)
    (info := folder / "flaky-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: flaky\nVersion: 1\n")
    classes = ("Hashing", "Raising", "Dying", "Hanging", "Broken", "Stalling", "Uninstalled")
    lines = (f"{name.lower()} = flaky_engines:{name}\n" for name in classes)
    (info / "entry_points.txt").write_text("[homoglyph.engines]\n" + "".join(lines))
    return folder


@pytest.fixture
def recipe(tmp_path, monkeypatch, plugin_folder):
    """Write a recipe of 24 Japanese names in four shards, in the working folder, and return its name."""
    monkeypatch.syspath_prepend(plugin_folder)
    monkeypatch.setenv("PYTHONPATH", str(plugin_folder), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.txt").write_text("\n".join(NAMES), "utf-8")

    def write(engines="[engines.hashing]", top=""):
        text = (
            f'shard_names = 6\nmethods = ["levenshtein"]\n{top}\n[scripts.ja]\nnames.files = ["names.txt"]\n{engines}'
        )
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return "recipe.toml"

    return write


@pytest.fixture
def bench(run):
    """Run a benchmark and return its results."""

    def call(*arguments, output="out", workers=1):
        run("bench", *arguments, "-o", output, "--workers", workers)
        return json.loads(Path(output, "results.json").read_bytes())

    return call
