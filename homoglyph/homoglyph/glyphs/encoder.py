"""The glyph encoder: an ONNX network from prepared crops to unit vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from homoglyph.digests import file_digest
from homoglyph.errors import HomoglyphError, require_version
from homoglyph.kernels import threaded

VERSION_KEY = "homoglyph.encoder.version"
VERSION = "1"
_BATCH = 32  # activations stay in a core's own cache


@dataclass(frozen=True)
class Encoder:
    """`size` is the side of its input in pixels; `digest` the SHA-256 of its file."""

    session: Any
    size: int
    dimensions: int
    digest: str

    def embed(self, prepared: NDArray[np.uint8], workers: int | None = None) -> NDArray[np.float32]:
        """Unit vectors, N x dimensions, for the N x size x size output of `glyphs.prepare`."""

        def run(start: int) -> NDArray[np.float32]:
            return self.session.run(None, {"glyphs": prepared[start : start + _BATCH]})[0]

        batches = threaded(run, range(0, len(prepared), _BATCH), workers)
        return np.concatenate([np.empty((0, self.dimensions), np.float32), *batches])


def encoder_digest(path: Path) -> str:
    if not path.is_file():
        raise HomoglyphError(f"The encoder {path} is missing. Reinstall homoglyph, or check the model's folder.")
    return file_digest(path)


def open_network(path: Path) -> Any:
    """An ONNX Runtime session for one of our networks."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole batches on threads scale better than one batch split
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise HomoglyphError(f"The encoder {path} is damaged or cut short: {error}") from None
    version = session.get_modelmeta().custom_metadata_map.get(VERSION_KEY)
    require_version(f"The encoder {path}", version, VERSION)
    return session


def load_encoder(path: Path) -> Encoder:
    digest, session = encoder_digest(path), open_network(path)
    return Encoder(session, session.get_inputs()[0].shape[-1], session.get_outputs()[0].shape[-1], digest)
