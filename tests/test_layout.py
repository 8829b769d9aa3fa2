"""The rules of docs/architecture.md."""

import ast
from pathlib import Path

import tabmath

SOURCE = Path(tabmath.__file__).parent
LEARNERS = ("lbf", "promptpg", "seq2seq")
LAYERS = (
    *("limits", "settings", "formats", "shipped", "progress", "caches", "numerals", "equations"),
    *("tables", "problems", "answers", "data", "networks", "domains", "llm", "training", "reports"),
    *(*LEARNERS, "evaluation", "commands"),
)


def imports(path):
    nodes = (n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom))
    names = (f"{node.module}.{alias.name}" for node in nodes for alias in node.names)
    return [name.split(".")[1:] for name in names if name.startswith("tabmath.")]


def test_a_package_imports_only_those_below_it_and_no_learner_another():
    for path in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}:
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for other, *_ in imports(path):
            assert LAYERS.index(other) <= LAYERS.index(own), path
            assert other == own or not {own, other} <= set(LEARNERS), path


def test_the_tree_learner_knows_no_domain():
    interface = {"built_in.py", "reading.py", "pictures.py"}
    for path in (SOURCE / "lbf").glob("*.py"):
        known = [
            n for n in imports(path) if n[:2] in (["domains", "arithmetic"], ["domains", "tables"])
        ]
        assert path.name in interface or not known, path
