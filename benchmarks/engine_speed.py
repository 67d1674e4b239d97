"""RapidOCR through our engine against its own call for each line, on the images of a finished benchmark.

    python benchmarks/engine_speed.py bench-quick

Both run on one thread. RapidOCR's own call has detection and turning switched off, which makes it far quicker than
its true default. The interval is for our CER less its CER, in points.
"""

import argparse
import io
import json
import time
from pathlib import Path

import pyarrow.dataset
from PIL import Image
from rapidocr import RapidOCR

from homoglyph import score
from homoglyph.engines import load_engine
from homoglyph.scoring.intervals import paired_interval


def compare(lang: str, rows: list[dict]) -> str:
    images = [Image.open(io.BytesIO(row["image"]["bytes"])).copy() for row in rows]
    own = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    engine = load_engine("rapidocr", lang=lang, threads=1)
    readers = (
        lambda lines: [reading.text for reading in engine.read_lines(lines)],
        lambda lines: [own(line, use_det=False, use_cls=False).txts[0] for line in lines],
    )
    speeds, scores = [], []
    for read in readers:
        read(images[:2])
        start = time.process_time()
        texts = read(images)
        speeds.append(len(images) / (time.process_time() - start))
        scores.append(score(*(["".join(text.split()) for text in side] for side in ([r["text"] for r in rows], texts))))
    change = paired_interval(scores[0].item_errors, scores[1].item_errors, scores[0].item_lengths)
    return (
        f"{lang}: {speeds[0]:.0f} lines/s against {speeds[1]:.0f}, {speeds[0] / speeds[1]:.2f} times; "
        f"CER {scores[0].cer:.1%} against {scores[1].cer:.1%} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("--count", type=int, default=750, help="images a script")
    arguments = parser.parse_args()
    root = arguments.benchmark / "dataset"
    for lang, script in json.loads((root / "manifest.json").read_bytes())["scripts"].items():
        if lang != "ko":
            shards = pyarrow.dataset.dataset(root / script["images"])
            print(compare(lang, shards.head(arguments.count, filter=~pyarrow.dataset.field("vertical")).to_pylist()))


if __name__ == "__main__":
    main()
