"""Sharing the cores between our threads and the libraries' own."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from threadpoolctl import threadpool_limits


@contextmanager
def using_cores() -> Iterator[None]:
    """Inside, BLAS and OpenCV stay on the thread that calls them.

    Pages and blocks of glyphs are already spread over the cores, and a library's idle threads would spin on them.
    """
    # glibc hands freed memory back unless it has seen a larger block freed, and each page would fault it in afresh.
    np.empty(30 << 20, np.uint8)
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        cv2.setNumThreads(opencv_threads)
