"""A trained pipeline as a wheel that says what it learned from."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.cli.package import package

from slpn_spacy import SlpnError, __version__
from slpn_spacy.display.tables import dig
from slpn_spacy.outputs import staged


def describe(
    model: Path, corpus: Mapping[str, Any], left_out: Sequence[str], metrics: Path
) -> dict[str, Any]:
    """The pipeline's metadata, with its corpus, its left-out labels and its test scores."""
    entry = json.loads(metrics.read_bytes())["models"][0]
    strict = entry["schemes"]["strict"]
    scores = {
        "ents_p": strict["precision"],
        "ents_r": strict["recall"],
        "ents_f": strict["f1"],
        "f1_without_left_out": dig(entry, "paper", "f1"),
        "ood_auroc": dig(entry, "paper", "ood", "vacuity", "auroc"),
        "error_auroc": dig(entry, "confidence", "error", "auroc"),
        "calibration_error": dig(entry, "confidence", "all", "calibration_error"),
        "discovery_f1": dig(entry, "discovery", "f1"),
    }
    description = f"Named entities with uncertainty ({model.name}), trained on {corpus['title']}."
    if left_out:
        description += f" The labels {', '.join(left_out)} were left out on purpose."
    return {
        **json.loads((model / "meta.json").read_bytes()),
        "version": __version__,
        "description": description,
        "license": "See the terms of the corpus and of the encoder",
        "sources": [{"name": corpus["title"], "author": corpus["credit"]}],
        "left_out_labels": list(left_out),
        "performance": {name: score for name, score in scores.items() if score is not None},
        "requirements": [f"slpn-spacy>={__version__}"],
    }


def build_wheel(model: Path, meta: Mapping[str, Any], folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        meta_path = Path(scratch) / "meta.json"
        meta_path.write_text(json.dumps(meta), encoding="utf-8")
        package(model, Path(scratch), meta_path, create_sdist=False)
        source = next(path for path in Path(scratch).iterdir() if path.is_dir())
        # Without isolation the build needs no network.
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", str(source)]
        built = subprocess.run(command, capture_output=True, check=False)
        if built.returncode:
            log = (built.stdout + built.stderr).decode(errors="replace")
            raise SlpnError(f"The wheel could not be built:\n{log[-2000:]}")
        wheel = next(source.glob("dist/*.whl"))
        with staged(folder / wheel.name) as new:
            shutil.copyfile(wheel, new)
    return folder / wheel.name
