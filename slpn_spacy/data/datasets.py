"""The public corpora that the workflow knows by name, and how to get them."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import SlpnError
from ..outputs import staged
from .read import read_files
from .records import Record

_MIT_HOSTS = ("https://sls.csail.mit.edu/downloads", "https://groups.csail.mit.edu/sls/downloads")
_MIT_CREDIT = "MIT CSAIL Spoken Language Systems group (Liu et al., 2013); no licence stated"
_SECONDS_TO_CONNECT = 20


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    credit: str
    leave_out: str
    """The default for `--leave-out`."""
    files: dict[str, str]
    """Each file's name, and the digest of its sentences and entities."""
    urls: Sequence[str] = ()
    """Folders that serve the files."""
    flair_folder: str | None = None
    flair_files: Sequence[str] = ()
    """The files' names in Flair's cache, where they differ."""


DATASETS = {
    dataset.name: dataset
    for dataset in (
        Dataset(
            "mit_restaurant",
            "MIT Restaurant",
            _MIT_CREDIT,
            "Price,Hours",
            {
                "restauranttrain.bio": "191744b405345be3cef374a553133805",
                "restauranttest.bio": "3657bd6e061940eef9f872555c2fed2f",
            },
            [f"{host}/restaurant" for host in _MIT_HOSTS],
            "ner_english_restaurant",
            ("train.txt", "test.txt"),
        ),
        Dataset(
            "mit_movie_simple",
            "MIT Movie-Simple",
            _MIT_CREDIT,
            "TRAILER,REVIEW,SONG",
            {
                "engtrain.bio": "8866a562e5b4439f717da68106193291",
                "engtest.bio": "5afbee28aa4dcd0d73fa5ad29eac74ad",
            },
            [f"{host}/movie" for host in _MIT_HOSTS],
            "ner_english_movie_simple",
        ),
        Dataset(
            "mit_movie_complex",
            "MIT Movie-Complex",
            _MIT_CREDIT,
            "Soundtrack,Quote,Award",
            {
                "trivia10k13train.bio": "6acb43057f2140aa0a1fb42590fb6c4a",
                "trivia10k13test.bio": "5d92d506ae4df391280f47555ca13f75",
            },
            [f"{host}/movie" for host in _MIT_HOSTS],
            "ner_english_movie_complex",
        ),
        Dataset(
            "wnut17",
            "WNUT17",
            "Derczynski, Nichols, van Erp and Limsopatham (2017); CC BY 4.0",
            "2",
            {
                "wnut17train.conll": "8474e394c47e52272f103c15f7457c68",
                "emerging.dev.conll": "d84bf8e82d187ebeba44a390b936fc5d",
                "emerging.test.annotated": "9a8efb18b0effac92cc53820a6ba1ba8",
            },
        ),
        Dataset(
            "wikigold",
            "wikigold",
            "Balasuriya, Ringland, Nothman, Murphy and Curran (2009); CC BY 4.0",
            "none",
            {
                "wikigold.conll.txt": "ea0c3e2d85d422ad0cb81e5e53e8c8c0",
            },
        ),
    )
}


def digest(records: Sequence[Record]) -> str:
    """Of the words and entities alone, so that column order and line ends do not count."""
    content = hashlib.sha256()
    for record in records:
        spans = " ".join(f"{start}:{end}:{label}" for start, end, label, _ in record.entities)
        content.update(f"{record.text}\n{spans}\n".encode())
    return content.hexdigest()[:32]


def fetch(dataset: Dataset, folder: Path) -> list[Path]:
    """Put the verified files in `folder`, from SLPN_DATA, Flair's cache or the publisher."""
    for index, (name, expected) in enumerate(dataset.files.items()):
        target = folder / name
        if _problem(target, expected) is None:
            continue
        problems = []
        with staged(target) as new:
            for source in _sources(dataset, index, name):
                problem = _copy(source, new) or _problem(new, expected)
                if problem is None:
                    break
                problems.append(f"\n  {source}: {problem}")
            else:
                raise SlpnError(
                    f"Cannot get {name} of {dataset.title}.{''.join(problems)}\nSet SLPN_DATA to a "
                    f"folder that holds {dataset.name}/{name}, or try the bundled sample with "
                    "`make demo`."
                )
    return [folder / name for name in dataset.files]


def _sources(dataset: Dataset, index: int, name: str) -> Iterator[Path | str]:
    if local := os.environ.get("SLPN_DATA"):
        yield Path(local).expanduser() / dataset.name / name
        return
    if dataset.flair_folder:
        cache = Path(os.environ.get("FLAIR_CACHE_ROOT") or Path.home() / ".flair") / "datasets"
        flair_name = dataset.flair_files[index] if dataset.flair_files else name
        yield cache / dataset.flair_folder / flair_name
    yield from (f"{url}/{name}" for url in dataset.urls)


def _copy(source: Path | str, target: Path) -> str | None:
    import pooch

    try:
        if isinstance(source, Path):
            target.write_bytes(source.read_bytes())
        else:
            pooch.HTTPDownloader(timeout=_SECONDS_TO_CONNECT)(source, str(target), None)
    except OSError as error:
        return error.strerror or f"the download failed ({type(error).__name__})"
    return None


def _problem(path: Path, expected: str) -> str | None:
    try:
        matches = digest(read_files([path])) == expected
    except SlpnError:
        matches = False
    return None if matches else "its content is not the published corpus"
