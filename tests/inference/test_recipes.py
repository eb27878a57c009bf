import subprocess
import sys

import pytest

from inference.folders import DESIGNS
from inference.inputs import VIEWS
from inference.recipes import DEFAULT_RECIPES, INPUTS, OPTIMISERS, RECIPES, recipe_for
from inference.training import OPTIMISERS as BUILT


def test_the_web_server_can_import_recipes_and_metrics_without_torch():
    code = (
        "import sys, inference.recipes, inference.records; assert 'numpy' not in sys.modules;"
        "import inference.metrics; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_every_choice_is_implemented():
    assert set(INPUTS) == set(DESIGNS)
    assert set(INPUTS["network"]) == set(VIEWS)
    assert set(OPTIMISERS) == set(BUILT)


def test_changes_apply_and_none_keeps():
    recipe = recipe_for("tle", "tle-paper", backbone="vit", optimiser="sgd", epochs=None)
    assert (recipe.backbone, recipe.optimiser, recipe.epochs, recipe.batch) == (
        "vit",
        "sgd",
        15,
        50,
    )
    assert recipe_for("tle") == RECIPES[DEFAULT_RECIPES["tle"]]


@pytest.mark.parametrize(
    ("workflow", "changes", "told"),
    [
        ("tle", {"name": "lightning-paper"}, "tle-quick, tle-paper"),
        ("tle", {"backbone": "alexnet"}, "resnet18"),
        ("tle", {"weights": "scratch"}, "use frozen"),
        ("lightning", {"optimiser": "lion"}, "adam, sgd"),
        ("lightning", {"epochs": 0}, "1 or more"),
        ("aurora", {}, "lightning, tle"),
    ],
)
def test_a_wrong_choice_names_the_right_ones(workflow, changes, told):
    with pytest.raises(ValueError, match=told):
        recipe_for(workflow, **changes)


def test_the_binary_tasks_differ_over_weak():
    labels = ("Clear", "Blur", "Weak", "Living", "None")
    strong, every = (RECIPES[f"lightning-paper-{task}"] for task in ("strong", "any"))
    assert [strong.class_of(each) == "Lightning" for each in labels] == [1, 1, 0, 0, 0]
    assert [every.class_of(each) == "Lightning" for each in labels] == [1, 1, 1, 0, 0]
    assert tuple(map(recipe_for("lightning").class_of, labels)) == labels
