import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from homoglyph_cli.main import main

os.environ["HOMOGLYPH_OFFLINE"] = "1"  # no test may fetch an engine's weights


@pytest.fixture
def run():
    """Call the command; check its exit code; return the result, with `.stdout` and `.stderr`."""

    def call(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return call


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the evaluation data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no Chromium on PATH or in $CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        started = playwright.chromium.launch(executable_path=program, args=quiet)
        yield started
        started.close()
