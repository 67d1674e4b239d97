"""Flagging where libraries with threads of their own are known to hang."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from books.bookmaking import print_book, save_reading

SCRIPT = """
import multiprocessing, sys, homoglyph

def characters():
    return homoglyph.flag("pages", "reading.csv", workers=2).summary["characters"]

first = characters()
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(characters) == first == 216
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("limits", [{}, {"OMP_THREAD_LIMIT": "1"}], ids=["no limit", "one OpenMP thread"])
def test_flag_ends_in_a_process_and_then_in_its_fork(tmp_path, limits):
    save_reading(print_book(tmp_path / "pages"), tmp_path / "reading.csv")
    command = [sys.executable, "-c", SCRIPT]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | limits, start_new_session=True) as process:
        try:
            assert process.wait(120) == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
