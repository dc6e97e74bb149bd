"""Files and folders that appear whole or not at all, and replace nothing unasked."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .errors import SlpnError

STANDARD_STREAM = Path("-")
_SCRATCH = ".slpn-writing-"
_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "lost+found")
_SIGNATURE_WITHIN = 4096


def is_stream(path: Path) -> bool:
    """A FIFO or a device, which is written into and never replaced."""
    named = path.is_relative_to("/dev/fd") or path in (Path("/dev/stdout"), Path("/dev/stderr"))
    return named or (path.exists() and not path.is_file() and not path.is_dir())


def check_output_file(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, an output that cannot be written or is an input."""
    if path.is_dir() or path == STANDARD_STREAM:
        raise SlpnError(f"Cannot write to {path}. Give the name of a file.")
    if is_stream(path):
        return
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise SlpnError(f"{path} is also an input. Write to another file.")
    _check_writable(path)


def refuse_existing(path: Path, *, signature: bytes | None = None) -> None:
    """Refuse a file with anything in it, unless `signature` near its start shows it is a report."""
    if is_stream(path) or not path.exists():
        return
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_WITHIN)
    if start and not (signature and signature in start):
        raise SlpnError(f"{path} exists. Choose another name, or replace it with --overwrite.")


def check_output_folder(folder: Path, replaceable: Collection[str] = ()) -> None:
    """Refuse, before any work is done, a folder that cannot be written or holds other names."""
    if folder.exists() and not folder.is_dir():
        raise SlpnError(f"{folder} is a file. Give a folder.")
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    for name in sorted(names.difference(replaceable, _SYSTEM_FILES)):
        if not name.startswith(_SCRATCH):
            raise SlpnError(
                f"{folder} holds {name}, which is no part of an earlier output. Choose a new or "
                "empty folder."
            )
    _check_writable(folder)


def write_files(contents: Mapping[Path, bytes], *, overwrite: bool) -> None:
    """Write all or none. Without `overwrite`, a file may exist only with the same content."""
    for path, content in contents.items():
        if not overwrite and not (path.is_file() and path.read_bytes() == content):
            refuse_existing(path)
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(staged(path)).write_bytes(content)


def write_text(path: Path, text: str, *, encoding: str = "utf-8") -> None:
    write_files({path: text.encode(encoding)}, overwrite=True)


def write_folder(
    folder: Path, write: Callable[[Path], object], replaceable: Collection[str] = ()
) -> None:
    """Save costly work: if `folder` cannot take it, it goes to a place that the error names."""
    try:
        with staged(folder, replaceable) as new:
            write(new)
    except OSError as error:
        refuge = Path(tempfile.mkdtemp(prefix="slpn-")) / "output"
        write(refuge)
        raise _kept(folder, refuge, error) from None


@contextmanager
def staged(path: Path, replaceable: Collection[str] = ()) -> Iterator[Path]:
    """Yield a place to write a file or folder, which goes to `path` if the block succeeds.

    Links are followed. A folder that exists stays, since it may be a mount point. It loses the
    entries that are `replaceable` or written anew.
    """
    if is_stream(path):
        with tempfile.TemporaryDirectory() as temporary:
            yield (new := Path(temporary) / path.name)
            _copy_into(new, path, "ab")
        return
    path = Path(os.path.realpath(path))
    home = path if path.is_dir() else path.parent
    home.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=home))
    new = scratch / "new" / (path.name or "root")
    try:
        new.parent.mkdir()
        yield new
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    try:
        if home == path:
            _swap_entries(new, path, scratch / "old", replaceable)
        else:
            replace_file(new, path)
    except OSError as error:
        raise _kept(path, new, error) from None
    shutil.rmtree(scratch, ignore_errors=True)


def replace_file(new: Path, path: Path) -> None:
    """Rename `new`. It takes the permissions of the file that it replaces."""
    if path.is_file():
        shutil.copymode(path, new)
    try:
        new.replace(path)
    except OSError as error:
        if error.errno != errno.EBUSY or not new.is_file():
            raise
        _copy_into(new, path, "wb")  # A file that is mounted into a container cannot be replaced.
        new.unlink()


def _copy_into(source: Path, path: Path, mode: str) -> None:
    with source.open("rb") as content, path.open(mode) as target:
        shutil.copyfileobj(content, target)


def _swap_entries(new: Path, folder: Path, old: Path, replaceable: Collection[str]) -> None:
    old.mkdir()
    names = sorted(path.name for path in new.iterdir())
    leaving = [path for path in folder.iterdir() if path.name in (*names, *replaceable)]
    moves = [(path, old / path.name) for path in leaving]
    moves += [(new / name, folder / name) for name in names]
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


def _check_writable(path: Path) -> None:
    real = Path(os.path.realpath(path))
    start = real if real.is_dir() else real.parent
    nearest = next(place for place in (start, *start.parents) if os.path.lexists(place))
    try:
        Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=nearest)).rmdir()
    except OSError as error:
        raise SlpnError(
            f"Cannot write {path}: {nearest}: {error.strerror}. Choose another place."
        ) from None


def _kept(path: Path, place: Path, error: OSError) -> SlpnError:
    return SlpnError(f"Cannot write {path}: {error}. The finished output is in {place}: move it.")
