"""The recipe: everything that decides a training run, except the data.

Recipes that users stored rely on the defaults here, so a default never changes.
"""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from signsight.errors import UsageError
from signsight.files import PathLike, decode_text
from signsight.recognition.model_file import check_format

FORMAT = 4
_BUILT_IN = Path(__file__).parent / "recipes"

_CLASSIFIERS_ONLY = {
    f"{section}.{name}"
    for section, names in {
        "network": "dropout rejects fixed",
        "data": "split_by balance non_signs fill_to mirrors rendered",
        "augmentation": "applies_to mirror rotation scale stretch shift affine perspective inset",
        "optimiser": "label_smoothing distillation",
        "export": "unknown_below",
    }.items()
    for name in names.split()
}

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Input(_Section):
    size: int = Field(default=32, ge=16, le=512)
    colour: Literal["rgb", "grey"] = "rgb"
    normalisation: Literal[
        "unit", "signed", "centred", "imagenet", "root", "standardised", "log-standardised"
    ] = "log-standardised"


class Network(_Section):
    name: Literal[
        "compact",
        "deep",
        "detector",
        "lenet",
        "lenet-dropout",
        "lenet-multiscale",
        "alexnet",
        "googlenet",
        "timm",
    ] = "compact"
    width: float = Field(default=1, gt=0, le=16)
    dropout: float = Field(default=0, ge=0, lt=1)
    backbone: str = "resnet18.a1_in1k"
    pretrained: bool = True
    frozen: bool = False
    rejects: bool = False
    start: str = ""
    adds: bool = False
    fixed: Share = 0


class Data(_Section):
    split_by: Literal["track", "sign", "frame"] = "track"
    balance: Share = 0
    non_signs: Share = 0
    fill_to: int = Field(default=0, ge=0, le=100_000)
    least_per_epoch: int = Field(default=0, ge=0, le=10_000_000)
    mirrors: tuple[str, ...] = ()
    faces: int = Field(default=40, ge=1, le=1000)
    rendered: int = Field(default=0, ge=0, le=2_000_000)
    rendered_per_epoch: int = Field(default=0, ge=0, le=10_000_000)


class Augmentation(_Section):
    applies_to: Literal["all", "fill"] = "all"
    mirror: Share = 0
    rotation: float = Field(default=0, ge=0, le=180)
    scale: Share = 0
    stretch: Share = 0
    shift: Share = 0
    affine: float = Field(default=0, ge=0, le=0.2)
    perspective: float = Field(default=0, ge=0, le=0.3)
    inset: tuple[int, int] = (0, 0)
    blur: Share = 0
    shadow: Share = 0
    tint: Share = 0
    exposure: float = Field(default=0, ge=0, le=4)
    brightness: Share = 0
    full_range: Share = 0
    occlusion: Share = 0
    motion: Share = 0
    sharpen: Share = 0
    dapple: Share = 0
    glare: Share = 0
    saturation: Share = 0
    gamma: Share = 0
    noise: Share = 0


class Optimiser(_Section):
    name: Literal["sgd", "adam", "muon"] = "adam"
    rate: float = Field(default=1e-3, gt=0)
    filter_rate: float = Field(default=0.02, gt=0)
    momentum: float = Field(default=0.9, ge=0, lt=1)
    l2: Amount = 0
    weight_decay: Amount = 0
    label_smoothing: float = Field(default=0, ge=0, lt=1)
    distillation: Share = 0


class Schedule(_Section):
    epochs: int = Field(default=10, ge=1)
    batch_size: int = Field(default=128, ge=2)
    warmup_steps: int = Field(default=0, ge=0)
    decay: Literal["none", "linear", "cosine", "exponential"] = "none"
    decay_per_epoch: float = Field(default=0.9, gt=0, le=1)
    patience: int = Field(default=0, ge=0)
    keep: Literal["best", "last"] = "best"


class Export(_Section):
    int8: bool = False
    unknown_below: Share = 0.5
    remembered: int = Field(default=0, ge=0, le=100_000)


class Recipe(_Section):
    format: int = FORMAT
    name: str = "custom"
    seed: int = Field(default=0, ge=0, lt=2**32)
    input: Input = Input()
    network: Network = Network()
    data: Data = Data()
    augmentation: Augmentation = Augmentation()
    optimiser: Optimiser = Optimiser()
    schedule: Schedule = Schedule()
    export: Export = Export()

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        low, high = self.augmentation.inset
        if not -self.input.size < 4 * low <= 4 * high < self.input.size:
            raise ValueError("augmentation.inset is [low, high], within a quarter of input.size")
        if self.network.frozen and self.network.name != "timm":
            raise ValueError('network.frozen needs a pretrained trunk: network.name = "timm"')
        if self.network.adds and (self.detects or not self.network.start):
            raise ValueError("--add needs a classifier to add to: give --from RUN")
        if self.detects and self.input.size % 16:
            raise ValueError("a detector's input.size is a multiple of 16")
        if self.detects and self.input.normalisation.endswith("standardised"):
            raise ValueError("a detector sees parts of pictures, so it cannot standardise them")
        return self

    @property
    def detects(self) -> bool:
        return self.network.name == "detector"

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump())

    def settings(self) -> dict[str, Any]:
        """Every value under its dotted name, such as `optimiser.rate`."""
        return _flatten(self.model_dump())

    def lacking(self, name: str) -> str | None:
        """What a setting would need in order to have any effect, if this recipe lacks it."""
        is_timm, is_muon = self.network.name == "timm", self.optimiser.name == "muon"
        augments = self.augmentation.applies_to == "all" or self.data.fill_to > 0
        is_exponential = self.schedule.decay == "exponential"
        replaces = bool(self.network.start) and not self.network.adds
        needs = {
            "network.backbone": (is_timm, "network.name = timm"),
            "network.pretrained": (is_timm, "network.name = timm"),
            "network.width": (not is_timm, "another network.name"),
            "network.fixed": (replaces, "--from, without --add"),
            "augmentation": (augments, "data.fill_to, or augmentation.applies_to = all"),
            "optimiser.filter_rate": (is_muon, "optimiser.name = muon"),
            "optimiser.weight_decay": (is_muon, "optimiser.name = muon; see optimiser.l2"),
            "data.rendered_per_epoch": (self.data.rendered > 0, "data.rendered"),
            "data.faces": (self.data.rendered > 0 or self.detects, "data.rendered"),
            "export.remembered": (self.network.name == "deep", "network.name = deep"),
            "schedule.decay_per_epoch": (is_exponential, "schedule.decay = exponential"),
        }
        if self.detects and name in _CLASSIFIERS_ONLY:
            return "a classifier's recipe"
        met, need = needs.get(name) or needs.get(name.partition(".")[0], (True, ""))
        return None if met else need

    def customise(self, settings: Mapping[str, Any]) -> "Recipe":
        """`override` for a user's wishes: one without effect would make an ablation a lie."""
        recipe = self.override(settings)
        for name in settings:
            if need := recipe.lacking(name):
                raise UsageError(f"{name} would have no effect: it needs {need}")
        return recipe

    def override(self, settings: Mapping[str, Any]) -> "Recipe":
        return _validate({**self.settings(), **settings})


def built_in_recipes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load_recipe(recipe: PathLike | Recipe) -> Recipe:
    """A built-in recipe by its name, or a TOML file."""
    if isinstance(recipe, Recipe):
        return recipe
    path = _BUILT_IN / f"{recipe}.toml" if recipe in built_in_recipes() else Path(recipe)
    if not path.is_file():
        raise UsageError(
            f"no recipe {recipe}; give a file or one of {', '.join(built_in_recipes())}"
        )
    try:
        settings = _flatten(tomllib.loads(decode_text(path.read_bytes(), str(path))))
        if (version := str(settings.get("format"))).isdecimal():
            check_format(int(version), FORMAT, path)
            settings["format"] = FORMAT  # Later formats have only added settings.
        return _validate({"name": path.stem, **settings})
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{recipe}: {error}") from None


def classifier_recipe(recipe: Recipe, verb: str) -> Recipe:
    if recipe.detects:
        raise UsageError(f"{verb} is for classifiers, and {recipe.name} is a detector's recipe")
    return recipe


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """`["optimiser.rate=0.01"]` as a mapping. Values are TOML, and words need no quotes."""
    settings = {}
    for assignment in assignments:
        name, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise UsageError(f"a setting is written as section.name=value, not {assignment!r}")
        try:
            settings[name] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            settings[name] = value
    return settings


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _validate(settings: Mapping[str, Any]) -> Recipe:
    known = Recipe().settings()
    table: dict[str, Any] = {}
    for name, value in settings.items():
        if name not in known:
            close = [full for full in known if full.endswith(f".{name.rpartition('.')[2]}")]
            close = close or difflib.get_close_matches(name, known, 1, cutoff=0.4)
            hint = f"; did you mean {' or '.join(close)}?" if close else ""
            raise UsageError(f"there is no setting {name!r}{hint}")
        section, _, key = name.rpartition(".")
        (table.setdefault(section, {}) if section else table)[key] = value
    try:
        return Recipe.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        where = f"{'.'.join(map(str, first['loc']))} = {first['input']!r}: " if first["loc"] else ""
        raise UsageError(where + first["msg"].removeprefix("Value error, ")) from None
