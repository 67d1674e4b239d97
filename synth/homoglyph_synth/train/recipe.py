"""What a training recipe may say."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from homoglyph.recipes import Section
from homoglyph.text.scripts import Lang


class Fonts(Section):
    """Faces are named by family ("Klee One") or by family and style. `faces` gives each one's share of the samples."""

    font_folders: tuple[Path, ...] = ()
    faces: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    held_out_families: tuple[str, ...] = ()
    reference_face: str = "Noto Serif CJK JP Regular"


class EncoderData(Fonts):
    scripts: Annotated[list[Lang], Field(min_length=1)]
    rare: NonNegativeInt = 0  # further Han characters and Hangul syllables, drawn at random
    most_characters: Annotated[int, Field(ge=50)] | None = None
    common_weight: PositiveFloat = 1.0
    augmentation: Literal["scan", "paper"]


class Network(Section):
    """`backbone` is "convnet", "grid", or a timm model. `start_from` is the folder of an earlier run."""

    backbone: str
    pretrained: bool = False
    start_from: Path | None = None
    size: Annotated[int, Field(ge=16, le=512, multiple_of=8)]
    width: PositiveInt = 32  # of the convnet's first layer
    dimensions: Annotated[int, Field(ge=8, le=1024)] = 128  # of the convnet's output


class Loss(Section):
    kind: Literal["softmax", "contrastive"]
    temperature: PositiveFloat


class Optimiser(Section):
    """AdamW; with `muon_rate`, the convnet's hidden layers use Muon instead."""

    rate: PositiveFloat
    muon_rate: PositiveFloat | None = None
    weight_decay: NonNegativeFloat = 0.0
    schedule: Literal["linear", "warm_restarts"]
    warm_up: PositiveFloat = 1.0  # epochs; the linear schedule then holds, and falls over its last three quarters
    first_cycle: PositiveFloat = 1.0  # T_0, in epochs
    cycle_growth: Annotated[float, Field(ge=1)] = 2.0  # T_mult


class Stage(Section):
    """An epoch shows as many characters as the training split has, each in `views` views."""

    epochs: PositiveFloat
    batch: PositiveInt
    views: PositiveInt = 1
    hard_negatives: NonNegativeInt = 0


class Export(Section):
    """`faces` draw the table, with these weights. Rare characters take only the first four faces that have them."""

    faces: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    coarse: bool = False  # also average in each glyph at ten pixels
    characters: Literal["all", "scripts"] = "scripts"
    quantise: bool = False


class Training(Section):
    """What every training recipe has."""

    version: Literal[1]
    seed: NonNegativeInt = 0
    validate_every: PositiveInt = 1000  # steps
    optimiser: Optimiser


class Staged(Training):
    network: Network
    loss: Loss
    stages: Annotated[list[Stage], Field(min_length=1)]
    export: Export


class EncoderRecipe(Staged):
    task: Literal["encoder"] = "encoder"
    data: EncoderData


class AncientRecipe(Staged):
    """`periods` name collections of labelled pictures. An epoch shows each of their training pictures once."""

    task: Literal["ancient"]
    periods: dict[Annotated[str, Field(pattern=r"^\w[\w-]*$")], tuple[Path, ...]] = Field(default_factory=dict)
    data: Fonts


class DescriptionRecipe(Training):
    """An encoder of descriptions into the glyph space of `model`, by default the shipped one."""

    task: Literal["descriptions"]
    model: Path | None = None
    ids: Path | None = None
    dimensions: Annotated[int, Field(ge=16, le=1024, multiple_of=4)]
    layers: PositiveInt
    epochs: PositiveFloat
    batch: PositiveInt
