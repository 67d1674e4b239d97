"""From a trained network to a model folder that needs no torch."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime import quantization
from torch import Tensor, nn

from homoglyph.files import written_whole
from homoglyph.glyphs import encoder
from homoglyph.glyphs.fonts import Face
from homoglyph.glyphs.prototypes import font_vectors, visible_codes
from homoglyph.glyphs.space import ENCODER_FILE, GlyphSpace
from homoglyph.text import blocks

_BLOCKS = (
    *(blocks.PRINTABLE_ASCII.through(blocks.LATIN_TO_CYRILLIC), blocks.JAMO, blocks.SYMBOLS),
    *(blocks.RADICALS_SUPPLEMENT.through(blocks.HANGUL_SYLLABLES), blocks.COMPATIBILITY_HAN, blocks.HAN_PLANES),
    blocks.VERTICAL_FORMS.through(blocks.WIDTH_FORMS),
)


class _FromBytes(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, glyphs: Tensor) -> Tensor:
        return self.network(glyphs[:, None].float() / 255)


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, samples: NDArray[np.uint8]) -> None:
        self.batches: Iterator[dict[str, NDArray[np.uint8]]] = iter([{"glyphs": samples}])

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(self.batches, None)


def _quantised(model: onnx.ModelProto, samples: NDArray[np.uint8]) -> onnx.ModelProto:
    """Eight-bit arithmetic. Weights get seven bits, or processors without VNNI would saturate and differ."""
    with TemporaryDirectory() as folder:
        folded, path = Path(folder) / "folded.onnx", Path(folder) / ENCODER_FILE
        onnx.save(model, path)
        quantization.quant_pre_process(path, folded, skip_symbolic_shape=True)
        nodes = onnx.load(folded).graph.node
        # The output layer stays in floating point, because its rounding would go straight into the cosines.
        last = max((number for number, node in enumerate(nodes) if node.op_type == "Relu"), default=0)
        quantization.quantize_static(
            folded,
            path,
            _Calibration(samples),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in nodes[: last + 1]],
            op_types_to_quantize=["Conv", "Add", "Relu"],
        )
        return onnx.load(path)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's advice is for its own developers."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def traced(network: nn.Module, example: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    """`network` as ONNX, with the inputs of `example`, whose first axes may have any one length."""
    count = torch.export.Dim("count")
    with _quietly():
        return torch.onnx.export(
            network.cpu().eval(),
            tuple(map(torch.from_numpy, example.values())),
            input_names=list(example),
            output_names=["result"],
            dynamic_shapes=tuple({0: count} for _ in example),
            verbose=False,
        ).model_proto


def save_network(model: onnx.ModelProto, path: Path, notes: Mapping[str, str] | None = None) -> None:
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the paths of whoever trained
    onnx.helper.set_model_props(model, {encoder.VERSION_KEY: encoder.VERSION, **(notes or {})})
    with written_whole(path) as draft:
        onnx.save(model, draft)


def export_encoder(network: nn.Module, samples: NDArray[np.uint8], path: Path, *, quantise: bool) -> None:
    """Write `network` as ONNX. `samples` are prepared glyphs like those it will see."""
    model = traced(_FromBytes(network), {"glyphs": samples[:2]})
    with _quietly():
        save_network(_quantised(model, samples) if quantise else model, path)


def table_codes(faces: list[Face]) -> NDArray[np.int32]:
    """Every character of the faces that belongs in a table for CJK text."""
    codes = visible_codes(faces)
    return codes[blocks.in_blocks(codes, *_BLOCKS)]


def table_for(path: Path, faces: dict[Face, float], codes: NDArray[np.int32], *, coarse: bool) -> GlyphSpace:
    """The glyph space of the encoder at `path`."""
    loaded = encoder.load_encoder(path)
    return GlyphSpace(*font_vectors(loaded, faces, codes, coarse=coarse), loaded.digest, path)
