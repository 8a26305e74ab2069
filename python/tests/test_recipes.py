"""The docs' Python, and the recipes in `examples/pipelines`."""

import doctest
import re
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from conftest import REPOSITORY


@pytest.fixture(params=[True, False], ids=["good load", "bad load"])
def is_good(request):
    """The shop is in `shop/`. A bad load has its first order twice."""
    Path("examples/shop").rename("shop")
    orders = Path("shop/data/orders.csv")
    if not request.param:
        orders.write_text(orders.read_text() + orders.read_text().splitlines()[1] + "\n")
    return request.param


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs(page):
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(sessions, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert failed == 0 and attempted > 0


def test_the_docs_quote_the_recipes():
    page = (REPOSITORY / "docs/pipelines.md").read_text()
    recipes = [path for path in Path("examples/pipelines").iterdir() if path.is_file()]
    assert len(recipes) == 4 and all(path.read_text() in page for path in recipes)


def test_the_shell_load(is_good):
    done = subprocess.run(["sh", "examples/pipelines/load.sh"], capture_output=True, text=True)
    assert (done.returncode, Path("shop/out/orders.parquet").exists()) == (0 if is_good else 1, is_good)
    assert done.stderr == "" if is_good else "unique(order_id)" in done.stderr


def test_the_ci_job(is_good):
    steps = yaml.safe_load(Path("examples/pipelines/ci.yml").read_text())["jobs"]["data"]["steps"]
    commands = "\n".join(step["run"] for step in steps if step.get("run", "").startswith("assay"))
    assert subprocess.run(["sh", "-ec", commands]).returncode == (0 if is_good else 1)
    gate = ElementTree.parse("assay.xml").find("testsuite[@name='orders']/testcase[@name='(gate)']")
    assert (gate.find("failure") is None) == is_good


def test_the_orchestrators_task(is_good):
    import dagster

    assets = runpy.run_path("examples/pipelines/assets.py")
    result = dagster.materialize([assets["clean_orders"], assets["takings"]], raise_on_error=False)
    made = [event.asset_key.to_user_string() for event in result.get_asset_materialization_events()]
    assert (result.success, made) == (is_good, ["clean_orders", "takings"] if is_good else [])


def test_the_pytest_recipe():
    recipe = Path("examples/pipelines/test_orders.py")
    assert subprocess.run([sys.executable, "-m", "pytest", "-q", recipe]).returncode == 0
    recipe.write_text(recipe.read_text().replace(".unique()", ""))
    broken = subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", recipe], capture_output=True, text=True)
    assert broken.returncode == 1 and "unique(order_id) failed" in broken.stdout
