"""What the recipe of a zero-shot recogniser may say."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from homoglyph.recognition.ids_table import Fineness
from homoglyph.text.scripts import level
from homoglyph_synth.train.recipe import Fonts, Training

Family = Literal["predict", "encode", "align-sequence", "align-tree", "align-regions", "font"]
Share = Annotated[float, Field(ge=0, le=0.9)]
Seen = Annotated[int, Field(ge=10, le=2755)]

CLASSES = level("zhs", 1)
UNSEEN = CLASSES[-1000:]


class RecogniserData(Fonts):
    """With `images` (.gnt files or folders), training shows those in place of the faces."""

    images: tuple[Path, ...] = ()
    scanned: Share = 0.15  # of a batch is damaged like a scan; the rest is only bent
    invented: Share = 0.15  # of a batch is two training pictures joined into a character that does not exist


class RecogniserRecipe(Training):
    """Trains on the first `seen` of the 3,755 level-1 characters of GB 2312. The last 1,000 are never shown."""

    task: Literal["zero-shot"]
    family: Family
    seen: Seen = 2755
    ids: Path | None = None  # the table of descriptions; by default the one that `homoglyph data ids` fetched
    fineness: Fineness = "coarse"
    size: Annotated[int, Field(ge=16, le=128, multiple_of=8)] = 40
    width: Annotated[int, Field(ge=8, le=256, multiple_of=8)] = 24
    temperature: PositiveFloat = 0.05
    epochs: PositiveFloat
    batch: Annotated[int, Field(ge=8)] = 192
    data: RecogniserData
