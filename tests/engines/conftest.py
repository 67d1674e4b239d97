"""Weights for the real PaddleOCR and EasyOCR, made here because their published ones need a download."""

import importlib.util
from importlib.resources import files

import cv2
import numpy as np
import onnxruntime
import pytest
import yaml

from homoglyph.glyphs.fonts import packaged_faces, select_faces
from homoglyph_plugins.engines.columns import column_to_row
from homoglyph_synth.rendering import render_line

NETWORK = """
from torch import nn

class Model(nn.Module):
    def __init__(self, num_class):
        super().__init__()
        def block(given, made, stride):
            return nn.Sequential(nn.Conv2d(given, made, 3, stride, 1), nn.BatchNorm2d(made), nn.ReLU())
        self.features = nn.Sequential(nn.AvgPool2d(2), block(1, 16, 2), block(16, 32, 2), block(32, 32, (2, 1)))
        self.steps = nn.Conv2d(32, num_class, (4, 5), padding=(0, 2))

    def forward(self, image, text):
        return self.steps(self.features(image)).squeeze(2).transpose(1, 2)
"""


def need(module):
    if importlib.util.find_spec(module) is None:
        pytest.skip(f"{module} is not installed")


@pytest.fixture(scope="session")
def face():
    return select_faces(packaged_faces(), ["Noto Sans CJK JP"])[0]


@pytest.fixture(scope="session")
def paddle_weights(tmp_path_factory):
    """RapidOCR's copies of the PP-OCRv6 models, laid out as PaddleOCR keeps them."""
    need("paddleocr")
    folder, models = tmp_path_factory.mktemp("paddle"), files("rapidocr") / "models"
    session = onnxruntime.InferenceSession(str(models / "PP-OCRv6_rec_small.onnx"))
    alphabet = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    steps = {
        "rec": [{"RecResizeImg": {"image_shape": [3, 48, 320]}}],
        "det": [{"DetResizeForTest": None}, {"NormalizeImage": {"order": "hwc"}}, {"ToCHWImage": None}],
    }
    ends = {"rec": {"name": "CTCLabelDecode", "character_dict": alphabet}, "det": {"name": "DBPostProcess"}}
    for kind in steps:
        (folder / kind).mkdir()
        (folder / kind / "inference.onnx").write_bytes((models / f"PP-OCRv6_{kind}_small.onnx").read_bytes())
        config = {
            "Global": {"model_name": f"PP-OCRv6_small_{kind}"},
            "PreProcess": {
                "transform_ops": [{"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}, *steps[kind]]
            },
            "PostProcess": ends[kind],
        }
        (folder / kind / "inference.yml").write_text(
            yaml.dump(config, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper))
        )
    return folder


@pytest.fixture(scope="session")
def easy_weights(tmp_path_factory, face):
    """A recogniser of six characters, trained here in a few seconds."""
    need("easyocr")
    import torch

    alphabet, folder, random = "山中田の本人", tmp_path_factory.mktemp("easy"), np.random.default_rng(0)
    (folder / "tiny_crnn.py").write_text(NETWORK)
    config = {"imgH": 64, "lang_list": ["ja"], "character_list": alphabet, "network_params": {}}
    (folder / "tiny_crnn.yaml").write_text(yaml.safe_dump(config))
    labels = random.integers(len(alphabet), size=(400, 3))
    images = np.empty((len(labels), 1, 64, 224), np.float32)
    for seed, label in enumerate(labels):
        vertical = seed % 3 == 0
        line = np.asarray(render_line("".join(alphabet[i] for i in label), face, seed=seed, vertical=vertical))
        line = np.pad(column_to_row(line) if vertical else line, random.integers(9, size=(2, 2)), constant_values=255)
        row = cv2.resize(line, (min(224, 64 * line.shape[1] // len(line)), 64)) / 127.5 - 1
        images[seed, 0] = np.pad(row, ((0, 0), (0, 224 - row.shape[1])), "edge")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    exec(NETWORK, names := {})
    model = names["Model"](len(alphabet) + 1)
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=500)
    for batch in random.integers(len(labels), size=(500, 12)):
        steps = model(torch.from_numpy(images[batch]), None).log_softmax(2).transpose(0, 1)
        loss = torch.nn.functional.ctc_loss(steps, torch.from_numpy(labels[batch] + 1), [len(steps)] * 12, [3] * 12)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    torch.save({f"module.{key}": value for key, value in model.state_dict().items()}, folder / "tiny_crnn.pth")
    return folder
