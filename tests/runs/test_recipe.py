import re
from pathlib import Path

import pytest

from signsight import SignsightError, UsageError
from signsight.runs.recipe import Recipe, built_in_recipes, load_recipe, parse_settings


@pytest.mark.parametrize("name", built_in_recipes())
def test_a_recipe_survives_being_written(name, tmp_path, command):
    (path := tmp_path / "copy.toml").write_text(load_recipe(name).to_toml(), encoding="utf-8-sig")
    assert load_recipe(path) == load_recipe(name)
    assert name in re.sub(r"-\s+", "-", command("train", "--help").out)


def test_settings_from_the_command_line():
    texts = [
        "optimiser.rate=1e-2",
        "input.colour = grey",
        "augmentation.inset=[-2,1]",
        "export.int8=true",
    ]
    recipe = load_recipe("lenet").override(parse_settings(texts))
    assert (recipe.optimiser.rate, recipe.optimiser.name) == (0.01, "sgd")
    assert (recipe.input.colour, recipe.augmentation.inset, recipe.export.int8) == (
        "grey",
        (-2, 1),
        True,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("optimiser.raet=1", "'optimiser.raet'; did you mean optimiser.rate"),
        ("optimizer.rate=1", "'optimizer.rate'; did you mean optimiser.rate"),
        ("epochs=3", "'epochs'; did you mean schedule.epochs"),
        ("schedule.epochs=0", "schedule.epochs = 0"),
        ("optimiser.rate=nan", "optimiser.rate = nan"),
        ("network.name=vgg", "network.name = 'vgg'"),
        ("network.frozen=true", "network.frozen"),
        ("augmentation.inset=[2,1]", "augmentation.inset"),
        ("network.backbone=vgg16", "network.backbone would have no effect"),
        ("optimiser.weight_decay=0.5", "optimiser.weight_decay would have no effect"),
        ("seed", "name=value"),
    ],
)
def test_a_wrong_setting_is_named(text, message):
    with pytest.raises(UsageError, match=message):
        Recipe().customise(parse_settings([text]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network]\nwidht = 2", "network.widht"),
        ("[network", "mine.toml"),
        ("format = 99\nx = 1", "upgrade"),
        ('format = "99"', "upgrade"),
    ],
)
def test_a_wrong_file_is_named(text, message, tmp_path):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(SignsightError, match=message):
        load_recipe(tmp_path / "mine.toml")


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
    assert [name for name in Recipe().settings() if f"`{name}`" not in manual] == []
