"""Third-party engines, small and quick, some of which fail. They "read" a hash of the pixels."""

import os
import time
import zlib
from pathlib import Path

from homoglyph.engines import Reading


def checksum(image):
    return zlib.crc32(image.tobytes())


class Hashing:
    version = "1"

    def __init__(self, settings):
        self.folder = settings.weights

    def read_lines(self, images, vertical=False):
        return [Reading(self.read(checksum(image)), 0.5) for image in images]

    def read(self, number):
        return "山川田中"[number % 4] + "町村市区"[number // 4 % 4]


class Raising(Hashing):
    def read(self, number):
        if number % 7 == 0:
            raise RuntimeError("bad pixels")
        return "" if number % 7 == 1 else super().read(number)


class Dying(Hashing):
    """Takes its process down on the image whose checksum names a file in its folder."""

    def read(self, number):
        if (self.folder / str(number)).exists():
            os._exit(9)
        return super().read(number)


class Hanging(Hashing):
    """Never returns from the image whose checksum names a file in its folder."""

    def read(self, number):
        while (self.folder / str(number)).exists():
            time.sleep(1)
        return super().read(number)


class Broken(Hashing):
    def read(self, number):
        return "\udc80"


class Stalling(Hashing):
    """Each process reads one batch, then notes its id in the folder and waits until the test says go."""

    batches = 0

    def read_lines(self, images, vertical=False):
        Stalling.batches += 1
        while Stalling.batches > 1 and not (self.folder / "go").exists():
            Path(self.folder, f"{os.getpid()}.pid").touch()
            time.sleep(0.02)
        return super().read_lines(images, vertical)


class Uninstalled(Hashing):
    def __init__(self, settings):
        from homoglyph.errors import require_extra

        require_extra("nothing", "no_such_package")
