"""Storage, resuming and failures, with real processes and small third-party engines."""

import io
import json
import os
import signal
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from PIL import Image

from homoglyph.outputs import RECORD
from homoglyph_bench.workers import TaskTimedOut, dask_workers, local_workers

COMMAND = [sys.executable, "-c", "from homoglyph_cli.main import main; main()"]
STALLING = '[engines.hashing]\nengine = "stalling"\nweights = "."'

LOCAL_ONLY = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False},
    "threads_per_worker": 1,
}


def rows(output, engine=None):
    script = json.loads(Path(output, "dataset/manifest.json").read_bytes())["scripts"]["ja"]
    folder = script["engines"][engine]["readings"] if engine else script["images"]
    return pq.read_table(Path(output, "dataset", folder)).to_pylist()


def written(pattern):
    return {path: path.stat().st_mtime_ns for path in Path("out/dataset").glob(f"{pattern}/**/test-*.parquet")}


def stalled_worker():
    deadline = time.monotonic() + 120
    while not (notes := list(Path().glob("*.pid"))):
        assert time.monotonic() < deadline, "no worker reached its second shard"
        time.sleep(0.02)
    return int(notes[0].stem)


def test_workers_do_not_change_the_rows_and_a_seed_does(bench, recipe):
    one = bench(recipe(top="vertical = 0.5"), output="one")
    two = bench(recipe(top="vertical = 0.5"), workers=2)
    assert rows("one") == rows("out")
    assert (rows("one", "hashing"), one["scripts"]) == (rows("out", "hashing"), two["scripts"])
    assert {row["vertical"] for row in rows("out")} == {False, True}
    bench(recipe(top="vertical = 0.5\nseed = 1"))
    assert not {row["image"]["bytes"] for row in rows("one")} & {row["image"]["bytes"] for row in rows("out")}
    assert [row["id"] for row in rows("out", "hashing")] == [row["id"] for row in rows("out")]


def test_environments_fill_one_benchmark_and_nothing_is_done_twice(run, bench, recipe):
    file = recipe('[engines.first]\nengine = "hashing"\n[engines.second]\nengine = "hashing"\n[engines.uninstalled]')
    assert 'pip install ".[nothing]"' in run("bench", file, "-o", "out", code=2).stderr
    assert not Path("out").exists()
    assert "--engine second" in bench(file, "--engine", "first")["notes"][0]
    before = written("*")
    linkage = bench(file, "--engine", "second")["scripts"]["ja"]["linkage"]
    assert written("images") | written("readings/first") == before
    assert [(each["left"], each["right"]) for each in linkage] == [
        *[("first", "second"), ("second", "first"), ("first", "first"), ("second", "second")],
        *[("first", "clean list"), ("second", "clean list")],
    ]
    changed = recipe('[engines.first]\nengine = "raising"\n[engines.second]\nengine = "hashing"')
    assert list(bench(changed, "--engine", "second")["scripts"]["ja"]["engines"]) == ["second"]


def test_a_killed_run_resumes(bench, recipe):
    with subprocess.Popen([*COMMAND, "bench", recipe(STALLING), "-o", "out", "--workers", "1"]) as first:
        try:
            stalled_worker()
        finally:
            first.kill()
            Path("go").touch()
    before = written("*")
    assert (len(written("images")), len(written("readings"))) == (4, 1)
    bench("recipe.toml")
    assert before.items() < written("*").items()
    assert all(row["reading"] for row in rows("out", "hashing"))
    assert len(rows("out", "hashing")) == 48


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
def test_ctrl_c_does_not_wait_for_an_engine_and_keeps_the_finished_shards(recipe):
    command = [*COMMAND, "bench", recipe(STALLING), "-o", "out", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            worker = stalled_worker()
            os.killpg(process.pid, signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (130, "Stopped.\n")
        finally:
            Path("go").touch()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert (len(written("images")), len(written("readings"))) == (4, 1)
    assert not list(Path("out").rglob(".draft*"))


def test_an_image_that_hangs_an_engine_is_counted_as_failed(run, bench, recipe):
    file = recipe('[engines.hanging]\nweights = "."\ntimeout = 0.5', top="count = 1")
    run("bench", file, "-o", "out", "--export-images", "images", "--workers", 1)
    Path(str(zlib.crc32(Image.open(io.BytesIO(rows("out")[-1]["image"]["bytes"])).tobytes()))).touch()
    bench(file)
    assert rows("out", "hanging")[-1]["error"] == "no answer within the engine's timeout of 0.5 seconds"


def test_a_worker_that_timed_out_is_replaced():
    with local_workers(1) as workers:
        with pytest.raises(TaskTimedOut):
            workers.call(time.sleep, 600, timeout=0.1)
        assert workers.call(abs, -1) == 1


def test_images_that_crash_an_engine_are_counted_and_not_scored(run, bench, recipe):
    file = recipe('[engines.raising]\n[engines.dying]\nweights = "."', top="count = 24")
    run("bench", file, "-o", "out", "--export-images", "images", "--workers", 1)
    sums = [zlib.crc32(Image.open(io.BytesIO(row["image"]["bytes"])).tobytes()) for row in rows("out")]
    Path(str(sums[0])).touch()
    results = bench(file)
    raising, dying = results["scripts"]["ja"]["engines"].values()
    assert [row["reading"] is None for row in rows("out", "raising")] == [number % 7 == 0 for number in sums]
    assert raising["failed"] == sum(number % 7 == 0 for number in sums) > 0
    assert raising["empty"] == sum(number % 7 == 1 for number in sums[1:]) > 0
    assert dying["errors"] == {"the worker's process died (exit code 9)": 1}
    assert raising["images"] == dying["images"] == sum(number % 7 > 0 for number in sums[1:])
    assert results["scripts"]["ja"]["linkage"][3]["all"]["pairs"] == 23
    assert "bad pixels" in Path("out/report.html").read_text("utf-8")


def test_an_engine_that_fails_on_everything_stops_the_run(run, recipe):
    assert "images in a row" in run("bench", recipe("[engines.broken]"), "-o", "out", "--workers", 1, code=2).stderr
    assert not written("readings")


def test_a_dask_cluster_gives_the_same_rows_though_a_worker_is_killed(bench, recipe):
    distributed = pytest.importorskip("distributed")
    local = bench(recipe(), output="local")

    def kill_one():
        try:
            os.kill(pytest.importorskip("psutil").Process(stalled_worker()).ppid(), signal.SIGKILL)
        finally:
            Path("go").touch()

    with (
        distributed.LocalCluster(n_workers=2, **LOCAL_ONLY) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        killing = pool.submit(kill_one)
        remote = bench(recipe(STALLING), "--scheduler", cluster.scheduler_address, workers=4)
        killing.result()
    assert (rows("out"), rows("out", "hashing")) == (rows("local"), rows("local", "hashing"))
    assert remote["scripts"] == local["scripts"]


def test_a_hung_engine_is_timed_out_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=1, **LOCAL_ONLY) as cluster,
        dask_workers(cluster.scheduler_address) as workers,
    ):
        first = workers.call(os.getpid)
        with pytest.raises(TaskTimedOut):
            workers.call(time.sleep, 600, timeout=0.1)
        assert workers.call(os.getpid) != first
        with pytest.raises(ProcessLookupError):
            os.kill(first, 0)


def test_an_edited_card_stops_a_run_and_a_folder_with_no_record_goes_on(run, bench, recipe):
    bench(file := recipe(top="count = 2"))
    Path("out/dataset/README.md").write_text("my own card")
    assert "README.md has changed" in run("bench", file, "-o", "out", code=2).stderr
    for record in list(Path("out").rglob(RECORD)):
        record.unlink()
    run("bench", file, "-o", "new/../out", "--workers", 1)
    assert Path("out/.homoglyph-earlier-1/README.md").read_text() == "my own card"


def test_datasets_opens_the_current_shards_with_images_decoded(bench, recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    bench(recipe(top="count = 9"))
    bench(recipe(top="count = 7"))
    images, readings = (
        datasets.load_dataset("out/dataset", part, cache_dir=tmp_path / "hf") for part in (None, "hashing")
    )
    assert images["ja"].num_rows == 14
    assert images["ja"][3]["image"].tobytes() == Image.open(io.BytesIO(rows("out")[3]["image"]["bytes"])).tobytes()
    assert readings["ja"].to_list() == rows("out", "hashing")


def test_a_folder_of_someone_elses_is_left_alone(run, recipe):
    Path("out/dataset").mkdir(parents=True)
    Path("out/dataset/README.md").write_text("mine")
    assert "Choose another output" in run("bench", recipe(), "-o", "out", code=2).stderr
    assert Path("out/dataset/README.md").read_text() == "mine"
