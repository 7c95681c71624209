"""The example in each docstring runs, in a folder that holds the corpus `toy`."""

import doctest
import pkgutil
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import earmark
import earmark_scorer

pytestmark = pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")

MODULES = [
    found.name
    for package in (earmark, earmark_scorer)
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    if ">>>" in Path(find_spec(found.name).origin).read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_its_examples_hold(corpus, name):
    shutil.copytree(corpus, "toy")
    failed, tried = doctest.testmod(import_module(name))
    assert not failed and (tried or name == "earmark.demo.prepare")


def test_every_public_function_and_class_has_an_example():
    values = {name: getattr(package, name) for package in (earmark, earmark_scorer) for name in package.__all__}
    own = {name: value for name, value in values.items() if callable(value) and value.__module__.startswith("earmark")}
    assert len(own) > 60 and [name for name, value in own.items() if ">>>" not in (value.__doc__ or "")] == []
