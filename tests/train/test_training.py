import json
import shutil

import numpy as np
import pytest

import homoglyph
from homoglyph.glyphs.fonts import draw_glyph, packaged_faces
from homoglyph.glyphs.space import SHIPPED
from homoglyph.outputs import RECORD
from homoglyph.recipes import read_recipe, recipe_path
from homoglyph.text.scripts import from_code_points
from homoglyph_synth.train.recipe import EncoderRecipe

torch = pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("timm", reason="needs the train extra")
TINY = recipe_path("tiny", "train").read_text("utf-8")


@pytest.fixture
def recipe_file(tmp_path):
    def write(*changes):
        text = TINY
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return tmp_path / "recipe.toml"

    return write


def task_of(recipe):
    from homoglyph_synth.train.encoder_task import EncoderTask

    return EncoderTask(recipe)


def test_training_gives_a_model_that_names_characters_it_never_saw(run, tmp_path):
    from homoglyph_synth.train.glyph_set import split_of

    summary = json.loads(run("train", "tiny", "-o", tmp_path, "--workers", 1).stdout)
    assert summary["validation_top1"] > 0.4
    unseen = [char for char in from_code_points(homoglyph.load_space(tmp_path).codes) if split_of(char) == "test"]
    found = homoglyph.recognize([draw_glyph(packaged_faces()[0], char, 24) for char in unseen], model=tmp_path)
    assert np.mean(np.array(found.best) == unseen) > 0.8
    assert b"homoglyph_synth" not in (tmp_path / "encoder.onnx").read_bytes()


def test_an_existing_model_is_not_trained_over(run, tmp_path):
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    assert "vectors.npz belongs to a finished model" in run("train", "tiny", "-o", model, code=2).stderr
    assert sorted(path.name for path in model.iterdir()) == sorted(path.name for path in SHIPPED.iterdir())
    (tmp_path / "summary.json").write_text("my own")
    assert "summary.json was not written" in run("train", "tiny", "-o", tmp_path, code=2).stderr


def test_a_resumed_run_is_the_same_run(run, tmp_path, recipe_file):
    from safetensors.torch import load_file

    for folder, steps in [("whole", 4), ("parts", 2), ("parts", 4)]:
        run(
            "train",
            recipe_file(("every = 50", "every = 4")),
            "-o",
            tmp_path / folder,
            "--stop-at",
            steps,
            "--workers",
            1,
        )
        (tmp_path / folder / RECORD).unlink()  # as release 0.1 left it
    whole, parts = (load_file(tmp_path / folder / "last.safetensors") for folder in ("whole", "parts"))
    assert all(torch.equal(whole[name], parts[name]) for name in whole)
    changed = recipe_file(("rate = 0.01", "rate = 0.1"))
    assert "different recipe" in run("train", changed, "-o", tmp_path / "parts", code=2).stderr

    started = recipe_file(("size = 32", f"size = 32\nstart_from = '{tmp_path / 'whole'}'"))
    weights = task_of(read_recipe(started, EncoderRecipe)).model.network.head.weight
    assert torch.equal(weights.cpu(), whole["model/network.head.weight"])
    (tmp_path / "whole" / "best.safetensors").write_bytes(b"cut")
    assert "cut short" in run("train", started, "-o", tmp_path / "next", code=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("width", "breadth"), "network.breadth: unknown key"),
        (("Noto Sans CJK SC", "Nonesuch"), "not installed: Nonesuch"),
        (("[network]", 'held_out_families = ["Noto Sans CJK SC"]\n[network]'), "held out"),
        (('"convnet"', '"nonesuch"'), "timm model"),
        (('"softmax"', '"contrastive"'), "views"),
    ],
)
def test_mistakes_in_a_recipe(run, tmp_path, recipe_file, change, message):
    assert message in run("train", recipe_file(change), "-o", tmp_path / "run", code=2).stderr


@pytest.mark.parametrize("name", ["shipped", "paper-small", "paper-ja", "paper-zhs", "paper-zht", "paper-ko"])
def test_built_in_recipes_hold_out_the_same_families(name):
    data = read_recipe(recipe_path(name, "train"), EncoderRecipe).data
    assert data.held_out_families == read_recipe(recipe_path("shipped", "train"), EncoderRecipe).data.held_out_families
    assert not any(face.startswith(data.held_out_families) for face in data.faces)


def test_the_papers_schedule_is_torchs():
    from homoglyph_synth.train.optimising import rate_share

    settings = read_recipe(recipe_path("paper-ja", "train"), EncoderRecipe).optimiser
    optimiser = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 1.0)
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimiser, T_0=1, T_mult=2)
    for epoch in (0.0, 0.4, 1.0, 2.5, 3.2, 11.0):
        schedule.step(epoch)
        assert rate_share(settings, epoch, 15) == pytest.approx(schedule.get_last_lr()[0])


def test_contrastive_loss_equals_its_definition():
    from homoglyph_synth.train.losses import SupervisedContrastive

    vectors = torch.nn.functional.normalize(torch.randn(6, 4, generator=torch.Generator().manual_seed(0)))
    labels, odds = [0, 0, 0, 1, 1, 1], (vectors @ vectors.T / 0.1).exp().double()
    pairs = [(i, j) for i in range(6) for j in range(6) if i != j and labels[i] == labels[j]]
    expected = np.mean([-np.log(float(odds[i, j] / (odds[i].sum() - odds[i, i]))) for i, j in pairs])
    assert float(SupervisedContrastive(0.1)(vectors, torch.tensor(labels))) == pytest.approx(expected, rel=1e-3)


def test_the_papers_second_stage_batches_each_character_with_its_nearest():
    paper, tiny = (read_recipe(recipe_path(name, "train"), EncoderRecipe) for name in ("paper-small", "tiny"))
    network = paper.network.model_copy(update={"backbone": "test_vit", "pretrained": False, "size": 32})
    data = tiny.data.model_copy(update={"augmentation": "paper", "most_characters": 100})
    task, rng = task_of(paper.model_copy(update={"network": network, "data": data})), np.random.default_rng(0)
    task.loss(task.stage_steps[0], rng).backward()
    assert task.model.network.body.cls_token.grad.abs().sum() > 0
    for anchor, *negatives in task.batch(paper.stages[1], rng)[1].reshape(-1, 8, 4)[:, :, 0].tolist():
        assert negatives == task.model.neighbours[anchor].tolist()
        assert len({anchor, *negatives}) == 8


def test_bf16_is_not_used_on_a_gpu_that_only_emulates_it(monkeypatch):
    from homoglyph_synth.train.loop import half_precision

    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    monkeypatch.setattr(torch, "autocast", lambda device, kind, enabled: enabled)
    assert half_precision(torch.device("cuda")) is False
