"""Which commit made each stored result, and which results are older than the model's code."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

from .documents import markdown

RESULTS = Path("results")
_PACKAGES = ("text", "encoders", "heads", "scoring", "components", "training")
_UNUSED_IN_RUNS = {
    "scoring": ("drift", "source"),
    "heads": ("probe",),
    "encoders": ("classifier",),
    "components": (
        "scorer",
        "token_classifier",
        "given_spans",
        "shared_zone",
        "span_groups",
        "extensions",
    ),
    "training": ("adopting", "probing", "sources", "label_sets", "verdict"),
}
MODEL_CODE = (
    "configs",
    "slpn_spacy/graphs.py",
    *(f"slpn_spacy/{name}" for name in _PACKAGES),
    *(
        f":!slpn_spacy/{folder}/{name}.py"
        for folder, names in _UNUSED_IN_RUNS.items()
        for name in names
    ),
)
_UNKNOWN = "none"


def _git(*arguments: str) -> str | None:
    """None if it fails."""
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)
    except OSError:
        return None
    return None if done.returncode else done.stdout.strip()


def is_current(made_at: str) -> bool:
    """Whether the model's code in the working tree is as it was in that commit."""
    return _git("diff", "--quiet", made_at, "--", *MODEL_CODE) is not None


def commit() -> str:
    """For a result's "commit". Code that is not committed has none."""
    head = _git("rev-parse", "--short=7", "HEAD")
    return head if head and is_current(head) else _UNKNOWN


def older_results() -> dict[str, str]:
    """The docs' table of them. Nothing where this folder has no whole history to tell by."""
    if _git("rev-parse", "--is-shallow-repository", "--show-prefix") != "false":
        return {}
    names: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(RESULTS.rglob("*.json")):
        stored = json.loads(path.read_bytes())
        if "commit" in stored:
            names[stored["commit"]][path.parent.name].append(path.stem)
    rows = [
        [made_at, folder, ", ".join(stems)]
        for made_at, folders in sorted(names.items())
        if not is_current(made_at)
        for folder, stems in folders.items()
    ]
    return {
        "older-results": markdown(["Made at", "Folder", "Results"], rows) if rows else "None.\n"
    }
