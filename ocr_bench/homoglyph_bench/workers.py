"""Where tasks run: in local processes, or on a Dask cluster.

Both come down to one blocking call, made from as many threads as there are slots. So the runner knows which task was
running when a worker died. Tasks return their results, and only the runner writes, so no folder need be shared.
"""

import math
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from queue import Empty, LifoQueue
from threading import Event
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from homoglyph.errors import HomoglyphError, require_extra

Result = TypeVar("Result")
_Job = Callable[[], Any]
_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60
_GLANCE_SECONDS = 0.1  # between a waiting call's looks at whether the run was abandoned


class TaskFailed(HomoglyphError):
    """The task raised something unforeseen, or its process died."""


class TaskTimedOut(TaskFailed):
    """The task gave no answer in its time, and its process was ended."""


class Workers(NamedTuple):
    """Once `abandoned` is set, every call raises CancelledError, without waiting for its task."""

    slots: int
    send: Callable[[_Job, float], Any]
    abandoned: Event

    def call(self, task: Callable[..., Result], *arguments: Any, timeout: float = math.inf) -> Result:
        """`timeout` is in seconds."""
        outcome = self.send(partial(_attempt, task, arguments), timeout)
        if isinstance(outcome, HomoglyphError):
            raise outcome
        return outcome


def _attempt(task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """The result, or the error as a value: an engine's own exception may not survive the journey back."""
    try:
        return task(*arguments)
    except HomoglyphError as error:
        return error
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return TaskFailed(f"{type(error).__name__}: {error} (in {place.name})")


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the runner decides when to stop
    os.dup2(2, 1)  # some engines print, and stdout is for results
    for name in ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"
    try:
        while True:
            connection.send(connection.recv()())
    except (EOFError, ConnectionError):  # the runner has gone, even if it was killed
        return


@contextmanager
def _hiding_ctrl_c_from_children() -> Iterator[None]:
    """A process started in the block cannot be interrupted while it is still importing, before `_serve` runs."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it would undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Process:
    """One worker, started on first use and again after it dies."""

    def __init__(self, abandoned: Event, *, daemon: bool = False) -> None:
        self._abandoned, self._daemon = abandoned, daemon
        self._running: tuple[Any, Connection] | None = None

    def send(self, job: _Job, timeout: float) -> Any:
        # A first death may be no fault of the task's: the system kills processes when memory is short.
        for _ in range(2):
            process, connection = self._running or self._start()
            try:
                connection.send(job)
                return self._answer(connection, timeout)
            except (EOFError, ConnectionError):
                self.stop()
        return TaskFailed(f"the worker's process died (exit code {process.exitcode})")

    def _answer(self, connection: Connection, timeout: float) -> Any:
        # Waits are counted, not clocked, so that a machine that slept has not used up its time.
        waited = 0.0
        while not self._abandoned.is_set():
            if connection.poll(_GLANCE_SECONDS):
                return connection.recv()
            if (waited := waited + _GLANCE_SECONDS) > timeout:
                self.stop()
                return TaskTimedOut(f"no answer within the engine's timeout of {timeout:g} seconds")
        raise CancelledError

    def _start(self) -> tuple[Any, Connection]:
        context = multiprocessing.get_context("spawn")  # ONNX Runtime and torch do not survive a fork
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=self._daemon)
        with _hiding_ctrl_c_from_children():
            process.start()
            self._running = process, ours
        theirs.close()
        return process, ours

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            connection.close()
            process.kill()
            process.join()
            self._running = None


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    abandoned = Event()
    processes = [_Process(abandoned) for _ in range(count)]
    idle: LifoQueue[_Process] = LifoQueue()
    for process in processes:
        idle.put(process)

    def send(job: _Job, timeout: float) -> Any:
        process = idle.get()
        try:
            return process.send(job, timeout)
        finally:
            idle.put(process)

    try:
        yield Workers(count, send, abandoned)
    finally:
        for process in processes:
            process.stop()


_idle_on_cluster: LifoQueue[_Process] = LifoQueue()


def _run_on_cluster(job: _Job, timeout: float) -> Any:
    """Runs on a Dask worker, which hands the job to a process of its own: a thread that hangs could not be ended."""
    multiprocessing.current_process().daemon = False  # Dask's nanny makes it one, and a daemon may have no children
    try:
        process = _idle_on_cluster.get_nowait()
    except Empty:
        process = _Process(Event(), daemon=True)  # so that it ends with the worker
    try:
        return process.send(job, timeout)
    finally:
        _idle_on_cluster.put(process)


@contextmanager
def dask_workers(address: str, slots: int | None = None) -> Iterator[Workers]:
    """By default, two tasks are in flight for each thread of the cluster. Dask reruns those of a worker that dies."""
    require_extra("dask")
    from distributed import Client, KilledWorker

    abandoned = Event()

    def send(job: _Job, timeout: float) -> Any:
        future, finished = client.submit(_run_on_cluster, job, timeout, key=f"homoglyph-{uuid4().hex}"), Event()
        future.add_done_callback(lambda _: finished.set())
        # Not `result` with a short timeout, which can fail inside Dask when the two meet.
        while not finished.wait(_GLANCE_SECONDS):
            if abandoned.is_set():
                raise CancelledError
        try:
            return future.result()
        except KilledWorker:
            return TaskFailed("the worker's process died")

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HomoglyphError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise HomoglyphError(
                f"The scheduler at {address} has no workers. Start one: dask worker {address}"
            ) from None
        yield Workers(slots or 2 * sum(client.nthreads().values()), send, abandoned)
