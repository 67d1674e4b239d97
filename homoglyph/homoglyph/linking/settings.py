"""How to link."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from homoglyph.errors import HomoglyphError
from homoglyph.files import PathLike
from homoglyph.kernels import worker_count
from homoglyph.linking.baselines import BASELINES
from homoglyph.linking.channel import Channel
from homoglyph.matching.costs import GlyphCosts, PairCosts, Weights, checked_costs

METHODS = ("calibrated", "homoglyph", *BASELINES)
MAX_TOP = 1000
DEFAULT_PROBABILITY = 0.5


@dataclass(frozen=True)
class Settings:
    """As the arguments of `homoglyph.link`. Combinations that would be silently ignored are refused."""

    method: str = "calibrated"
    top: int = 1
    one_to_one: bool = False
    min_probability: float | None = None
    max_distance: float | None = None
    weights: Weights = field(default_factory=Weights)
    channel: Channel | None = None
    workers: int | None = None
    model: PathLike | None = None
    costs: PairCosts | None = None
    kinds: Sequence[str | None] = ()  # for each linking column, or none at all

    def __post_init__(self) -> None:
        worker_count(self.workers)
        checked_costs(self.costs)
        calibrated = self.method == "calibrated"
        faults = {
            f"There is no method named {self.method!r}. Choose from {', '.join(METHODS)}.": self.method not in METHODS,
            f"top must be from 1 to {MAX_TOP}, not {self.top}.": not 1 <= self.top <= MAX_TOP,
            "A one-to-one link has no runners-up, so top must be 1.": self.one_to_one and self.top > 1,
            f"The least probability must be from 0 to 1, not {self.min_probability}.": not 0 <= self.threshold <= 1,
            f"The greatest distance must be 0 or more, not {self.max_distance}.": not (self.max_distance or 0) >= 0,
            "Only the calibrated method gives probabilities. Set a greatest distance instead.": (
                bool(self.min_probability) and not calibrated
            ),
            "Only the calibrated method uses a channel.": self.channel is not None and not calibrated,
            "Only the calibrated method tells kinds of column apart.": any(self.kinds) and not calibrated,
            "Only the calibrated and homoglyph methods take your own costs.": (
                bool(self.costs) and self.method in BASELINES
            ),
            "Substitution, insertion and deletion weights are for the homoglyph method.": (
                self.weights != Weights() and self.method != "homoglyph"
            ),
        }
        for message, fault in faults.items():
            if fault:
                raise HomoglyphError(message)

    def glyph_costs(self) -> GlyphCosts:
        return GlyphCosts.load(self.model, self.costs)

    @property
    def threshold(self) -> float:
        return DEFAULT_PROBABILITY if self.min_probability is None else self.min_probability

    @property
    def farthest(self) -> float:
        return float("inf") if self.max_distance is None else self.max_distance + 1e-9
