"""The legal form at either end of a firm's name, found even when a character of it is misread."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from homoglyph.linking.calibrated.lexicon import folded_codes
from homoglyph.matching.strings import Strings
from homoglyph.text.scripts import code_points
from homoglyph.text.variants import fold

# Each line is one form: its full name, then its abbreviations.
_SHORTENED = """
株式会社 (株)
有限会社 (有)
合資会社 (資)
合名会社 (名)
合同会社 (同)
相互会社 (相)
財団法人 (財)
社団法人 (社)
一般財団法人 (一財)
一般社団法人 (一社)
公益財団法人 (公財)
公益社団法人 (公社)
医療法人 (医)
学校法人 (学)
宗教法人 (宗)
社会福祉法人 (福)
独立行政法人 (独)
特定非営利活動法人 (特非) NPO法人
股份有限公司 (股)有限公司 (股)公司 (股)
주식회사 (주)
유한회사 (유)
합자회사 (합)
재단법인 (재)
사단법인 (사)
"""
ABBREVIATIONS = {short: full for full, *shorts in map(str.split, _SHORTENED.strip().splitlines()) for short in shorts}
# Further ways to print those, which are no more than a guess inside a name, and further forms.
_AT_AN_END = {
    "(株": "株式会社",
    "株)": "株式会社",
    "(有": "有限会社",
    "有)": "有限会社",
    "(주": "주식회사",
    "주)": "주식회사",
}
_AT_AN_END |= {"K.K.": "株式会社", "股份公司": "股份有限公司", "有限責任公司": "有限公司", "Co.,Ltd.": "Co.,Ltd."}
_UNSHORTENED = (
    "有限公司 公司 無限公司 兩合公司 国立大学法人 公立大学法人 医療法人社団 医療法人財団 합명회사 유한책임회사 학교법인"
)
_SPELLED = {form: form for form in [*ABBREVIATIONS.values(), *_UNSHORTENED.split()]} | _AT_AN_END
# The commonest forms are known even with a character lost.
_CLIPPED = {
    form[:lost] + form[lost + 1 :]: form
    for form in ("株式会社", "有限会社", "有限公司", "股份有限公司", "주식회사")
    for lost in range(len(form))
}
_LONGEST = max(map(len, _SPELLED))
_SHORTEST_MISREAD = 4  # letters of a form that is still known when one is wrong


@dataclass(frozen=True, eq=False)
class LegalForms:
    """Per name: its `form`, numbered from 1, or 0; how many letters that takes `before` and `after` the stem; and
    which of the name's letters is `misread` there, or -1."""

    form: NDArray[np.int8]
    before: NDArray[np.int64]
    after: NDArray[np.int64]
    misread: NDArray[np.int64]


def find_legal_forms(names: Strings) -> LegalForms:
    """Forms printed from right to left are found too. A name that is only a form has none."""
    folded = folded_codes(names.alphabet)
    codes, lengths = folded[np.append(names.letters, -1)], names.lengths
    present = set(folded.tolist())
    depths = np.arange(_LONGEST)[:, None]
    heads = codes[np.minimum(names.starts[:-1] + depths, len(names.letters))]
    tails = codes[np.maximum(names.starts[1:] - 1 - depths, -1)]
    found = LegalForms(np.zeros(len(names), np.int8), 0 * lengths, 0 * lengths, 0 * lengths - 1)
    best, numbers = np.zeros(len(names), np.int8), list(dict.fromkeys(_SPELLED.values()))
    for spelled, form in (_CLIPPED | _SPELLED).items():
        wanted = code_points(fold(spelled))
        allowed = len(wanted) >= _SHORTEST_MISREAD and spelled in _SPELLED
        if sum(code not in present for code in wanted.tolist()) > allowed:
            continue
        for ends, at_start in ((tails, False), (heads, True)):
            for pattern in (wanted, wanted[::-1]):
                faults = (ends[: len(pattern)] != pattern[:, None]).sum(axis=0, dtype=np.int8)
                merit = 2 * len(pattern) - 3 * faults  # so 股份有限公司 with one fault beats 有限公司 with none
                rows = np.flatnonzero(faults <= allowed)
                rows = rows[(merit[rows] > best[rows]) & (lengths[rows] > len(pattern))]
                best[rows], found.form[rows] = merit[rows], numbers.index(form) + 1
                found.before[rows], found.after[rows] = len(pattern) * at_start, len(pattern) * (not at_start)
                depth = (ends[: len(pattern), rows] != pattern[:, None]).argmax(axis=0)
                found.misread[rows] = np.where(faults[rows], depth if at_start else lengths[rows] - 1 - depth, -1)
    return found
