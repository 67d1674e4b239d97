"""Print the four-script table of docs/measurements.md from a run's results.

python benchmarks/bench_table.py bench-four-scripts/results.json
"""

import json
import sys
from pathlib import Path

# Top-1 of Levenshtein and of the homoglyph distance in Yang, Arora, Jheng and Dell (2023).
PAPER = {"zhs": (0.375, 0.476), "zht": (0.407, 0.465), "ja": (0.396, 0.456), "ko": (0.188, 0.292)}
OURS = ("homoglyph", "calibrated")


def row(lang: str, script: dict) -> list[str]:
    """Pooled over the directions from one engine to another, or to itself."""
    directions = [direction for direction in script["linkage"] if direction["right"] != "clean list"]
    differing = [direction["differing"] for direction in directions]
    pairs = sum(each["pairs"] for each in differing)
    top1 = {m: sum(each["methods"][m]["correct"] for each in differing) / pairs for m in differing[0]["methods"]}
    best = max((method for method in top1 if method not in OURS), key=top1.get)
    share = pairs / sum(direction["all"]["pairs"] for direction in directions)
    figures = [f"{top1['levenshtein']:.3f}", f"{top1[best]:.3f} ({best})", *(f"{top1[method]:.3f}" for method in OURS)]
    return [lang, f"{script['names']:,}", f"{share:.0%}", *figures, *(f"{figure:.3f}" for figure in PAPER[lang])]


if __name__ == "__main__":
    header = ["Script", "Names", "Pairs that differ", "Levenshtein", "Best baseline", *OURS]
    header += ["Paper: Levenshtein", "Paper: homoglyph"]
    scripts = json.loads(Path(sys.argv[1]).read_bytes())["scripts"]
    for cells in (header, ["---"] * len(header), *(row(lang, script) for lang, script in scripts.items())):
        print(f"| {' | '.join(cells)} |")
