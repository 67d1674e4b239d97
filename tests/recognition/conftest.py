import struct

import numpy as np
import pytest

from homoglyph.glyphs.fonts import packaged_faces

TABLE = """\
# A few descriptions, in BabelStone's layout
U+6728\t木\t^⿻十𠆢$(GTJ)
U+6797\t林\t^⿰木木$(GTJ)
U+68EE\t森\t^⿱木林$(GTJ)
U+5446\t呆\t^⿱口木$(GTJ)
U+674F\t杏\t^⿱木口$(GTJ)
U+53E3\t口\t^口$(GTJ)
U+571F\t土\t^⿱十一$(GTJ)
U+675C\t杜\t^⿰木土$(GTJ)
U+5F6C\t彬\t^⿲木木彡$(GTJ)
U+5F25\t弥\t^⿰弓尔$(G)\t^⿰弓尓$(TJ)\t*a note
U+4E0E\t与\t^〾⿹{22}一$(G)
"""


@pytest.fixture
def table_file(tmp_path):
    (tmp_path / "ids.txt").write_text(TABLE, "utf-8")
    return tmp_path / "ids.txt"


@pytest.fixture(scope="session")
def face():
    return next(face for face in packaged_faces() if face.family == "Noto Sans CJK SC")


@pytest.fixture(scope="session")
def gnt():
    def pack(samples):
        return b"".join(
            struct.pack("<I2sHH", 10 + image.width * image.height, char.encode("gbk"), *image.size)
            + np.asarray(image).tobytes()
            for char, image in samples
        )

    return pack
