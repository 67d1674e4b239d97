"""One script's part of a benchmark, settled before any work: its names, its faces, and the key of its images."""

from dataclasses import dataclass
from functools import cached_property

from homoglyph.digests import file_digest, value_digest
from homoglyph.errors import HomoglyphError
from homoglyph.glyphs.fonts import Face, find_faces, packaged_faces, select_faces
from homoglyph.text.scripts import Lang
from homoglyph_bench.recipe import Recipe, Script
from homoglyph_bench.tasks import Style
from homoglyph_synth.names.sources import NameList, sample_names
from homoglyph_synth.rendering import RENDERING_VERSION

FORMAT_VERSION = 1
_REGIONS = {"zhs": "SC", "zht": "TC", "ja": "JP", "ko": "KR"}


@dataclass(frozen=True)
class Plan:
    style: Style
    source: NameList
    asked: int  # names; the source may have fewer
    shard_names: int
    absent_fonts: tuple[str, ...]

    @property
    def lang(self) -> Lang:
        return self.style.lang

    @cached_property
    def key(self) -> str:
        """Changes with anything that changes a pixel or a row, and with nothing else, such as where a font lies."""
        faces = [(face.index, digest) for face, digest in self.style.faces.items()]
        settings = self.style._replace(faces={}), faces, self.shard_names, self.source.names
        return f"{self.lang}-{value_digest(FORMAT_VERSION, RENDERING_VERSION, *settings)[:10]}"

    @property
    def shards(self) -> int:
        return -(-len(self.source.names) // self.shard_names)

    def names_of(self, shard: int) -> dict[int, str]:
        """By their position in the whole list."""
        first = shard * self.shard_names
        return dict(enumerate(self.source.names[first : first + self.shard_names], first))


def make_plans(recipe: Recipe) -> list[Plan]:
    plans = []
    for lang, script in recipe.scripts.items():
        faces, absent = _choose_faces(recipe, script, lang)
        digests = {path: file_digest(path) for path in {face.path for face in faces}}
        levels = script.levels or recipe.levels
        style = Style(lang, recipe.seed, levels, recipe.vertical, {face: digests[face.path] for face in faces})
        count = script.count or recipe.count
        plans.append(
            Plan(style, sample_names(script.names, lang, count, recipe.seed), count, recipe.shard_names, absent)
        )
    return plans


def _choose_faces(recipe: Recipe, script: Script, lang: Lang) -> tuple[list[Face], tuple[str, ...]]:
    """The faces, and those of `more_fonts` that are not here. With no `fonts`: `font_folders`, or the packaged face."""
    found = find_faces(recipe.font_folders) if script.fonts or script.more_fonts or recipe.font_folders else []
    if script.fonts:
        try:
            faces = select_faces(found, script.fonts)
        except HomoglyphError as error:
            raise HomoglyphError(f"{error} For those of the built-in recipes, run: homoglyph data fonts") from None
    elif recipe.font_folders:
        faces = [face for face in found if any(map(face.path.is_relative_to, recipe.font_folders))]
    else:
        faces = select_faces(packaged_faces(), [f"Noto Sans CJK {_REGIONS[lang]}"])
    known = {name.casefold() for face in found for name in (face.name, face.family)}
    absent = tuple(name for name in script.more_fonts if name.casefold() not in known)
    more = select_faces(found, [name for name in script.more_fonts if name not in absent])
    return list(dict.fromkeys(faces + more)), absent
