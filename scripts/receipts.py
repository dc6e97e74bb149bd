"""What lets weasel skip a step whose real paths it cannot know.

`dataset` may be a path, and weasel cannot make a folder name from that. So each step leaves
a receipt at a fixed path, with digests of what it wrote, and project.yml names the receipts
as outputs and dependencies.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from slpn_spacy.outputs import write_text

FOLDER = Path("training/.receipts")


def digest(*paths: Path) -> str:
    """Of the files at or below the paths, less Python's caches."""
    content = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and "__pycache__" not in file.parts:
                content.update(file.name.encode(errors="replace") + file.read_bytes())
    return content.hexdigest()


def write(step: str, outputs: Iterable[Path] = (), **facts: Any) -> None:
    digests = {str(path): digest(path) for path in outputs}
    write_text(FOLDER / f"{step}.json", json.dumps({"outputs": digests, **facts}, indent=1))


def read(step: str) -> dict[str, Any]:
    return json.loads((FOLDER / f"{step}.json").read_bytes())


def drop_stale() -> None:
    """Remove each receipt whose outputs are gone or changed, so that its step runs again."""
    for path in FOLDER.glob("*.json"):
        outputs = read(path.stem)["outputs"]
        if any(digest(Path(output)) != expected for output, expected in outputs.items()):
            path.unlink()
