"""Correction against a word list."""

from collections.abc import Iterable

from homoglyph.files import PathLike
from homoglyph.linking.calibrated.channel import as_channel
from homoglyph.linking.channel import Channel
from homoglyph.linking.methods import accepted, link_records
from homoglyph.linking.records import NONE, Records
from homoglyph.linking.settings import Settings
from homoglyph.matching.costs import PairCosts
from homoglyph.matching.strings import as_texts

SAFE_PROBABILITY = 0.9


def correct(
    readings: Iterable[str],
    words: Iterable[str],
    *,
    min_probability: float = SAFE_PROBABILITY,
    costs: PairCosts | None = None,
    channel: Channel | PathLike | None = None,
    workers: int | None = None,
    model: PathLike | None = None,
) -> list[str]:
    """Each reading as the word that it very likely is, or unchanged. A reading that is itself a word never changes.

    >>> correct(["北海遒札幌市", "那覇市"], ["北海道札幌市", "青森県青森市"])
    ['北海道札幌市', '那覇市']
    """
    texts, known = as_texts(readings, "readings"), dict.fromkeys(map(str.strip, as_texts(words, "words")))
    listed = list(known)
    settings = Settings(
        min_probability=min_probability, costs=costs, channel=as_channel(channel), workers=workers, model=model
    )
    linkage = link_records(
        Records.of(texts).within_limit("readings"), Records.of(listed).within_limit("words"), settings
    )
    found = accepted(linkage.ranking, settings).indices[:, 0].tolist()
    return [
        text if word == NONE or text.strip() in known else listed[word] for text, word in zip(texts, found, strict=True)
    ]
