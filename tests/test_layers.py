"""Imports point one way."""

import ast
from importlib.util import resolve_name

from .support import ROOT

LAYERS = [
    *("arrays", "errors", "outputs", "progress", "threads", "graphs"),
    *("data", "text", "scoring", "encoders", "heads"),
    *("evaluation", "components", "training", "display", "bulk", "review", "serve"),
    *("api", "presidio", "cli", "__init__", "__main__"),
]


def test_no_module_imports_from_a_higher_layer():
    for path in (ROOT / "slpn_spacy").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                name = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                layer = [*name.split("."), node.names[0].name][1]
                assert LAYERS.index(layer) <= LAYERS.index(parts[1]), (path, name)
