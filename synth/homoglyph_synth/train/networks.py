"""Backbones. Each takes N x C x size x size with ink 1 and paper 0, C being 1 or 3, and gives unit vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from homoglyph.errors import HomoglyphError
from homoglyph_synth.train.recipe import Network

# Each hidden layer's inputs and outputs, in widths, and its stride.
_PLAN = [(1, 2, 2), (2, 2, 1), (2, 4, 2), (4, 4, 1), (4, 4, 1), (4, 8, 2), (8, 8, 1)]


class Layer(nn.Module):
    """Convolution, normalisation and ReLU, with a shortcut where shapes allow. Muon wants the weight as a matrix."""

    def __init__(self, inputs: int, outputs: int, stride: int, side: int = 3) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, side * side * inputs) / (side * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs)
        self.stride, self.side, self.shortcut = stride, side, stride == 1 and inputs == outputs

    def forward(self, maps: Tensor) -> Tensor:
        kernels = self.weight.view(len(self.weight), self.side, self.side, -1).permute(0, 3, 1, 2)
        found = self.norm(functional.conv2d(maps, kernels, None, self.stride, self.side // 2))
        return functional.relu(found + maps if self.shortcut else found)


def _layers(plan: list[tuple[int, int, int]], width: int) -> nn.Sequential:
    return nn.Sequential(*(Layer(a * width, b * width, stride) for a, b, stride in plan))


class ConvNet(nn.Module):
    """Eight layers. The last map is flattened, not pooled, because where a stroke lies is what parts 未 from 末."""

    def __init__(self, size: int, width: int, dimensions: int) -> None:
        super().__init__()
        self.stem = Layer(1, width, 2, side=5)
        self.hidden = _layers(_PLAN, width)
        self.head = nn.Linear(8 * width * ((size + 8) // 16) ** 2, dimensions, bias=False)
        self.centre = nn.BatchNorm1d(dimensions, affine=False)
        self.dimensions = dimensions

    def forward(self, glyphs: Tensor) -> Tensor:
        grey = glyphs if glyphs.shape[1] == 1 else glyphs.mean(dim=1, keepdim=True)
        maps = self.hidden(self.stem(grey).contiguous(memory_format=torch.channels_last))
        return functional.normalize(self.centre(self.head(maps.permute(0, 2, 3, 1).flatten(1)).float()))


class Regions(nn.Module):
    """N x 1 x size x size glyphs to N x cells x channels, the cells being a grid of an eighth of the size."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = Layer(1, width, 2, side=5)
        self.hidden = _layers(_PLAN[:5], width)

    def forward(self, glyphs: Tensor) -> Tensor:
        maps = self.hidden(self.stem(glyphs).contiguous(memory_format=torch.channels_last))
        return maps.permute(0, 2, 3, 1).flatten(1, 2)


class GridNet(nn.Module):
    """A few channels for each cell of a grid, and some for the whole, which find a component that has moved."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.regions, self.head = Regions(width), nn.Linear(4 * width, width)
        self.whole = nn.Sequential(nn.Linear(4 * width, 16 * width), nn.ReLU())
        self.summary = nn.Linear(16 * width, 6 * width)
        self.dimensions = width * (size // 8) ** 2 + 6 * width

    def forward(self, glyphs: Tensor) -> Tensor:
        regions = self.regions(glyphs.mean(dim=1, keepdim=True))
        parts = self.head(regions).flatten(1), self.summary(self.whole(regions).amax(dim=1))
        return functional.normalize(torch.cat(parts, dim=1).float())


class TimmNet(nn.Module):
    """A timm model's pooled features. It sees dark ink on white, normalised as in its own pre-training."""

    def __init__(self, network: Network) -> None:
        import timm

        super().__init__()
        if not timm.is_model(network.backbone):
            raise HomoglyphError(f'network.backbone: {network.backbone} is not "convnet", "grid" or a timm model.')
        sized = {"img_size": network.size} if "vit" in network.backbone else {}
        download = network.pretrained and network.start_from is None
        self.body = timm.create_model(network.backbone, pretrained=download, num_classes=0, **sized)
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(self.body.pretrained_cfg[name]).view(1, 3, 1, 1))
        self.dimensions = self.body.head_hidden_size

    def forward(self, glyphs: Tensor) -> Tensor:
        return functional.normalize(self.body((1 - glyphs - self.mean) / self.std).float())


def build_network(network: Network) -> nn.Module:
    if network.backbone == "convnet":
        return ConvNet(network.size, network.width, network.dimensions)
    return GridNet(network.size, network.width) if network.backbone == "grid" else TimmNet(network)
