"""docs/api.md is the list of what is public. tests/typed_api.py is its counterpart for mypy."""

import ast
import re
from importlib import import_module
from pathlib import Path

import stereolive as sl
from tests.test_docs import EXAMPLE, PAGES, ROOT

ROWS = re.findall(r"^\| `([\w.]+)` \|(.*?)\|", (ROOT / "docs" / "api.md").read_text("utf-8"), re.MULTILINE)
LISTED = {module: re.findall(r"`(\w+)`", names) for module, names in ROWS}


def test_every_listed_name_exists():
    assert [
        (m, name) for m, names in LISTED.items() for name in names if not hasattr(import_module(m), name)
    ] == []


def test_the_top_level_offers_exactly_what_is_listed():
    assert sorted(sl.__all__) == sorted(LISTED["stereolive"])
    assert not hasattr(sl, "Pipelien")


def test_the_examples_use_only_what_is_listed():
    used = set()
    for page in PAGES:
        modules = {"sl": "stereolive"}
        for node in ast.walk(ast.parse("\n".join(EXAMPLE.findall(page.read_text("utf-8"))))):
            if isinstance(node, ast.ImportFrom) and node.module == "stereolive":
                modules |= {alias.name: f"stereolive.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("stereolive."):
                used |= {(node.module, alias.name) for alias in node.names}
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules:
                used.add((modules[node.value.id], node.attr))
    assert ("stereolive.fusion", "hysteresis_loop") in used
    assert [(module, name) for module, name in used if name not in LISTED.get(module, ())] == []


def test_no_init_file_defines_a_function_or_class_or_branches():
    logic = ast.FunctionDef | ast.ClassDef | ast.If | ast.For | ast.Try | ast.With | ast.Lambda
    files = Path(sl.__file__).parent.rglob("__init__.py")
    trees = {path: ast.parse(path.read_text("utf-8")) for path in files}
    assert [path for path, tree in trees.items() if any(isinstance(n, logic) for n in ast.walk(tree))] == []


def test_no_lazy_import_is_named_in_a_field():
    """A dataclass reads its annotations at once, which would load it."""
    early = []
    for path in Path(sl.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        lazy = {alias.asname or alias.name for n in nodes if getattr(n, "is_lazy", 0) for alias in n.names}
        bodies = [line for n in nodes if isinstance(n, ast.ClassDef) for line in n.body]
        named = [name for line in bodies if isinstance(line, ast.AnnAssign) for name in ast.walk(line)]
        early += [(path.name, name.id) for name in named if getattr(name, "id", None) in lazy]
    assert early == []
