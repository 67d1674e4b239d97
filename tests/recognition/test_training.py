import json
import random
from itertools import product

import numpy as np
import pytest
from PIL import Image

import homoglyph
from homoglyph.glyphs.fonts import draw_glyph
from homoglyph.recipes import recipe_path
from homoglyph_synth.train.tasks import load_training
from homoglyph_synth.train.zero_shot.recipe import CLASSES, UNSEEN

torch = pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("timm", reason="needs the train extra")

FAMILIES = ["predict", "encode", "align-sequence", "align-tree", "align-regions", "font"]
RECOGNISER = """
version = 1
task = "zero-shot"
family = "{family}"
seen = 44
size = 24
width = 8
batch = 32
epochs = {epochs}
optimiser = {{ rate = 0.02, muon_rate = 0.03, schedule = "linear" }}
[data]
reference_face = "Noto Sans CJK SC Regular"
faces = {{ "Noto Sans CJK SC Regular" = 1 }}
scanned = 0
invented = 0.05
"""
PARTS = "一丨口十乂人山工"


def picture(face, parts):
    made = Image.new("L", (48, 48), 255)
    for place, part in enumerate(parts):
        glyph = draw_glyph(face, part, 24)
        made.paste(glyph, (24 - glyph.width // 2, place * 24 + 12 - glyph.height // 2))
    return made


@pytest.fixture(scope="module")
def world(tmp_path_factory, face, gnt):
    """44 seen and 20 unseen classes, redefined as pairs of easy parts, so that seconds of training generalise."""
    folder, pairs = tmp_path_factory.mktemp("world"), random.Random(0).sample(list(product(PARTS, PARTS)), 64)
    parts = dict(zip(CLASSES[:44] + UNSEEN[:20], pairs, strict=True))
    lines = (f"{char}\t{'⿱' + ''.join(parts[char]) if char in parts else '〇'}\n" for char in CLASSES)
    (folder / "ids.txt").write_text("".join(lines), "utf-8")
    (folder / "all.gnt").write_bytes(gnt((char, picture(face, pair)) for char, pair in parts.items()))
    picture(face, parts[CLASSES[2]]).save(folder / "glyph.png")
    return folder


def recipe_in(folder, family, epochs=1):
    (folder / "one.toml").write_text(RECOGNISER.format(family=family, epochs=epochs), "utf-8")
    return folder / "one.toml"


@pytest.fixture(scope="module")
def compared(world):
    from homoglyph_bench.zero_shot import run_protocol

    recipe_in(world, "font", 70)
    (world / "bench.toml").write_text(
        f'task = "zero-shot"\nrecogniser = "one.toml"\n[[runs]]\nfamilies = {FAMILIES}\nseen = [44]', "utf-8"
    )
    images = {"train": [world / "all.gnt"], "drawn": [world / "all.gnt"]}
    return run_protocol(world / "bench.toml", world / "out", ids=world / "ids.txt", images=images, workers=1)


def test_every_family_that_reads_descriptions_beats_chance_on_unseen_classes(compared, world):
    right = {run["family"]: run["top1"]["drawn"]["right"] for run in compared["runs"]}
    assert list(right) == FAMILIES
    assert min(right[family] for family in FAMILIES[:-1]) >= 3, right  # of 20, among 64 descriptions
    assert "align-regions" in (world / "out" / "report.html").read_text("utf-8")


def test_a_trained_recogniser_names_glyphs_and_shows_where_it_looked(run, compared, world, tmp_path):
    def recognize(family, *options, code=0):
        [name] = (each["name"] for each in compared["runs"] if each["family"] == family)
        folder = world / "out" / "runs" / name
        return run(
            "recognize", world / "glyph.png", "--recogniser", folder, "--ids", world / "ids.txt", *options, code=code
        )

    printed = recognize("align-tree", "--candidates", f"{CLASSES[:5]}⿰山山", "--top", 9).stdout.splitlines()
    assert (printed[0].split("\t")[1], len(printed)) == (CLASSES[2], 6)
    recognize("predict", "--attention", tmp_path / "looks.png")
    with Image.open(tmp_path / "looks.png") as looks:
        assert looks.width == 4 * 104  # the glyph, then its three symbols
    assert "Only the predict family" in recognize("encode", "--attention", tmp_path / "x.png", code=2).stderr
    assert "needs a drawing" in recognize("font", "--candidates", "⿰山山", code=2).stderr


def test_font_matching_names_unseen_classes_from_one_drawing_each(run, world, face, tmp_path):
    from homoglyph_synth.train.zero_shot.stored import load_recogniser

    run("train", recipe_in(tmp_path, "font", 4), "--ids", world / "ids.txt", "-o", tmp_path, "--workers", 1)
    trained, chars = load_recogniser(tmp_path), UNSEEN[:50]
    index = trained.index(chars, homoglyph.load_ids(world / "ids.txt"))
    found = trained.recognize([draw_glyph(face, char, 30) for char in chars], chars, index).best
    assert np.mean(np.array(found) == list(chars)) > 0.8


def test_a_recogniser_finds_its_fonts_after_both_have_moved(run, world, face, tmp_path, monkeypatch):
    (tmp_path / "old" / "fonts").mkdir(parents=True)
    (tmp_path / "old" / "fonts" / face.path.name).symlink_to(face.path)
    monkeypatch.chdir(tmp_path / "old")
    recipe = recipe_in(tmp_path, "font")
    recipe.write_text(recipe.read_text("utf-8") + 'font_folders = ["fonts"]', "utf-8")
    run("train", recipe, "--ids", world / "ids.txt", "-o", "runs/one", "--workers", 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").rename("new")
    options = "--recogniser", "new/runs/one", "--ids", world / "ids.txt", "--candidates", "山"
    assert run("recognize", world / "glyph.png", *options).stdout.split("\t")[1] == "山"


@pytest.mark.parametrize("family", ["align-regions", "font"])
def test_no_picture_of_an_unseen_class_reaches_training(world, face, gnt, tmp_path, monkeypatch, family):
    """Weights are the same whatever the unseen classes look like, no font draws one, and no encoder is opened."""
    import onnxruntime
    from safetensors.torch import load_file

    from homoglyph_synth.train import glyph_set
    from homoglyph_synth.train.run import train

    drawn = set()
    monkeypatch.setattr(glyph_set, "draw_glyph", lambda *asked: drawn.add(asked[1]) or draw_glyph(*asked))
    monkeypatch.delattr(onnxruntime, "InferenceSession")
    recipe, weights = recipe_in(tmp_path, family), []
    for name, shown in [("fonts", None), ("true", UNSEEN[:9]), ("false", "山" * 9)]:
        pairs = [*zip(CLASSES[:9], CLASSES, strict=False), *zip(UNSEEN, shown or "", strict=False)]
        (tmp_path / "all.gnt").write_bytes(gnt((label, draw_glyph(face, char, 20)) for label, char in pairs))
        images = {"train": [tmp_path / "all.gnt"]} if shown else {}
        train(load_training(recipe, ids=world / "ids.txt", images=images), tmp_path / name, workers=1)
        weights.append(load_file(tmp_path / name / "best.safetensors"))
    assert all(torch.equal(weights[1][key], weights[2][key]) for key in weights[1])
    assert not all(torch.equal(weights[0][key], weights[1][key]) for key in weights[1])
    assert drawn
    assert drawn <= set(CLASSES[:44])


def test_an_invented_character_is_never_a_real_class(tmp_path):
    from homoglyph_synth.train.zero_shot.samples import Samples

    pairs = [(a, b) for a in CLASSES[:10] for b in CLASSES[:10]]
    lines = (f"{char}\t⿰{a}{b}\n" for char, (a, b) in zip(UNSEEN, pairs, strict=False))
    (tmp_path / "ids.txt").write_text("".join(lines), "utf-8")
    recipe = load_training(recipe_in(tmp_path, "align-tree")).model_copy(update={"seen": 10, "batch": 300})
    trees = Samples(recipe, homoglyph.load_ids(tmp_path / "ids.txt")).batch(np.random.default_rng(0)).trees
    assert {tree.symbol for tree in trees if tree.parts} == {"⿱"}


def test_nor_is_it_a_real_class_under_other_brackets(tmp_path):
    from homoglyph_synth.train.zero_shot.samples import Samples

    seen = "".join(f"{char}\t⿰木口\n" for char in CLASSES[:10])
    (tmp_path / "ids.txt").write_text(f"{seen}{UNSEEN[0]}\t⿲木口⿰木口\n", "utf-8")
    recipe = load_training(recipe_in(tmp_path, "align-tree")).model_copy(update={"seen": 10, "batch": 300})
    trees = Samples(recipe, homoglyph.load_ids(tmp_path / "ids.txt")).batch(np.random.default_rng(0)).trees
    assert set(map(str, trees)) == {"⿰木口", "⿱⿰木口⿰木口"}


def test_ancient_forms_find_their_modern_ones(run, face, tmp_path):
    from homoglyph_synth.train.ancient_task import AncientTask

    chars = CLASSES[:150]
    forms = [draw_glyph(face, c, 40).resize((40, 40)).rotate(turn, fillcolor=255) for c in chars for turn in (-6, 6)]
    np.savez(tmp_path / "old.npz", images=np.stack(forms), labels=np.repeat(list(chars), 2))
    text = recipe_path("ancient", "train").read_text("utf-8")
    text = text[: text.index("[data]")] + (
        'data = { reference_face = "Noto Sans CJK SC", faces = { "Noto Sans CJK SC Regular" = 1 } }\n'
        'network = { backbone = "grid", size = 24, width = 8 }\n'
        'loss = { kind = "contrastive", temperature = 0.1 }\n'
        'optimiser = { rate = 0.01, muon_rate = 0.02, schedule = "linear" }\n'
        "stages = [{ epochs = 5, batch = 64, views = 2 }, { epochs = 5, batch = 64, views = 2, hard_negatives = 3 }]\n"
        'export = { faces = { "Noto Sans CJK SC Regular" = 1 } }\n'
    )
    (tmp_path / "old.toml").write_text(text, "utf-8")
    assert "--images" in run("train", tmp_path / "old.toml", "-o", tmp_path / "run", code=2).stderr
    options = "--images", f"seal={tmp_path / 'old.npz'}", "-o", tmp_path / "run", "--workers", 1
    figures = json.loads(run("train", tmp_path / "old.toml", *options).stdout)["periods"]["seal"]["two_or_more"]
    assert figures["among_all"] > 0.4 * figures["of"] > 0
    assert (tmp_path / "run" / "neighbours-seal.png").exists()
    assert np.mean(np.array(homoglyph.recognize(forms[::2], model=tmp_path / "run").best) == list(chars)) > 0.4

    task = AncientTask(load_training(tmp_path / "old.toml", images={"seal": [tmp_path / "old.npz"]}))
    assert sorted(task.relics.classes[task.queries]) == task.glyphs.rows("validation").tolist()
    assert not set(task.queries) & set(task.trained)


def test_an_encoder_of_descriptions_is_trained_for_a_model(run, world, face, tmp_path):
    text = recipe_path("descriptions", "train").read_text("utf-8")
    for old, new in [("= 192", "= 16"), ("layers = 3", "layers = 1"), ("epochs = 16", "epochs = 1")]:
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "small.toml").write_text(text, "utf-8")
    run("train", tmp_path / "small.toml", "--ids", world / "ids.txt", "-o", tmp_path, "--workers", 1)
    from homoglyph.recognition.ids import parse
    from homoglyph.recognition.queries import query_vector
    from homoglyph_synth.train import checkpoints
    from homoglyph_synth.train.description_task import DescriptionTask

    task = DescriptionTask(load_training(tmp_path / "small.toml", ids=world / "ids.txt"))
    checkpoints.restore(tmp_path / "best.safetensors", task.model)
    in_torch = task.vectors([parse("⿰木木"), parse("⿳一口⿰山山")])[1].detach().cpu().numpy()
    assert query_vector("⿳一口⿰山山", model=tmp_path) == pytest.approx(in_torch, abs=1e-4)
    assert "takes no --ids" in run("train", "tiny", "--ids", world / "ids.txt", code=2).stderr
