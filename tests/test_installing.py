"""What the project declares. CI installs it at the lowest versions, and resolves it for other systems."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PROJECT = SETTINGS["project"]


def imported_at_the_top(path):
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            yield from (name.partition(".")[0] for name in names)


def test_what_the_library_imports_is_declared():
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    modules = {module for path in ROOT.glob("homoglyph/**/*.py") for module in imported_at_the_top(path)}
    outside, owners = {m for m in modules - sys.stdlib_module_names if "homoglyph" not in m}, packages_distributions()
    assert "llvmlite" in outside
    assert not {module for module in outside if declared.isdisjoint(map(canonicalize_name, owners[module]))}


def test_ci_resolves_every_python_that_is_declared():
    declared = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(30))
    assert re.search(r"for python in (.*);", (ROOT / ".ci/run").read_text("utf-8"))[1].split() == list(declared)


def test_the_paddleocr_extra_brings_no_second_opencv(tmp_path):
    alias = ROOT / SETTINGS["tool"]["uv"]["sources"]["opencv-contrib-python"]["path"]
    (wheel,) = WheelBuilder(str(alias)).build(directory=str(tmp_path), versions=["standard"])
    assert all(re.match(r"opencv_contrib_python-.*\.dist-info/", name) for name in ZipFile(wheel).namelist())

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    metadata = ZipFile(wheel).read(f"homoglyph-{PROJECT['version']}.dist-info/METADATA").decode()
    assert f"Requires-Dist: opencv-contrib-python @ {alias.as_uri()} ; extra == 'paddleocr'" in metadata  # for pip


def test_a_lost_opencv_comes_with_its_remedy(tmp_path):
    program = "import sys; sys.modules['cv2'] = None; from homoglyph_cli.main import main; main()"
    command = [sys.executable, "-c", program, "bench", "--count", "5", "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "--reinstall-package opencv-python-headless" in done.stderr
