"""`python -m homoglyph.text.build_variants UNIHAN_FOLDER` runs the training program that builds variants.tsv."""

import runpy

if __name__ == "__main__":
    runpy.run_module("homoglyph_synth.train.shipped.build_variants", run_name="__main__")
