"""Where tasks run: in local processes, or on a Dask cluster.

Both come down to one blocking call, made from as many threads as there are slots. So the runner knows which task was
running when a worker died. Tasks return their results, and only the runner writes, so no folder need be shared.
"""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from homoglyph.errors import HomoglyphError, require_extra

Result = TypeVar("Result")
_Call = Callable[[Callable[..., Any], tuple[Any, ...]], Any]
_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 60


class TaskFailed(HomoglyphError):
    """The task raised something unforeseen, or its process died."""


class Workers(NamedTuple):
    slots: int
    send: _Call

    def call(self, task: Callable[..., Result], *arguments: Any) -> Result:
        outcome = self.send(task, arguments)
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
            connection.send(_attempt(*connection.recv()))
    except (EOFError, ConnectionError):  # the runner has gone, even if it was killed
        return


class _Process:
    """One worker, started on first use and again after it dies."""

    def __init__(self) -> None:
        self._running: tuple[Any, Connection] | None = None

    def send(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        # A first death may be no fault of the task's: the system kills processes when memory is short.
        for _ in range(2):
            process, connection = self._running = self._running or self._start()
            try:
                connection.send((task, arguments))
                return connection.recv()
            except (EOFError, ConnectionError):
                self.stop()
        return TaskFailed(f"the worker's process died (exit code {process.exitcode})")

    def _start(self) -> tuple[Any, Connection]:
        context = multiprocessing.get_context("spawn")  # ONNX Runtime and torch do not survive a fork
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,))
        process.start()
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
    processes = [_Process() for _ in range(count)]
    idle: LifoQueue[_Process] = LifoQueue()
    for process in processes:
        idle.put(process)

    def send(task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        process = idle.get()
        try:
            return process.send(task, arguments)
        finally:
            idle.put(process)

    try:
        yield Workers(count, send)
    finally:
        for process in processes:
            process.stop()


@contextmanager
def dask_workers(address: str, slots: int | None = None) -> Iterator[Workers]:
    """By default, two tasks are in flight for each thread of the cluster. Dask reruns those of a worker that dies."""
    require_extra("dask", "distributed")
    from distributed import Client, KilledWorker

    def send(task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            # Wrapped, or Dask would search the arguments for futures and rebuild their tuples.
            return client.submit(partial(_attempt, task, arguments), key=f"{task.__name__}-{uuid4().hex}").result()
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
        yield Workers(slots or 2 * sum(client.nthreads().values()), send)
