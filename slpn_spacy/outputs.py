"""Files and folders that appear whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import SlpnError


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder. It replaces `path` if the block succeeds."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    new, old = scratch / "new" / path.name, scratch / "old"
    new.parent.mkdir()
    try:
        yield new
        if new.is_dir() and path.is_dir():
            path.rename(old)
        new.replace(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(scratch, ignore_errors=True)


def write_text(path: Path, text: str, *, encoding: str = "utf-8") -> None:
    with staged(path) as new:
        new.write_bytes(text.encode(encoding))


def check_output_file(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that is no file, or is one of the inputs."""
    if path.exists() and not path.is_file():
        raise SlpnError(f"{path} is a folder or a device. Give the name of a file to write.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise SlpnError(f"{path} is also an input. Write to another file.")
