"""The saved form of a component: a manifest, and the parts that it vouches for."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import SlpnError
from ..threads import cores
from .encoder import own_encoder
from .format_1 import upgrade_parts
from .streaming import overlapped_pipe

FORMAT_VERSION = 2
MANIFEST = "cfg"


class StoredPipe(TrainablePipe):
    """A component with labels and a model, saved without pickle."""

    def __init__(self, vocab: Vocab, model: Model, name: str) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"labels": []}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    def set_labels(self, labels: Iterable[str]) -> None:
        self.cfg["labels"] = list(labels)
        for label in self.labels:
            self.vocab.strings.add(label)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        encoders = filter(None, map(own_encoder, self.model.walk()))
        samples = getattr(self.model.attrs.get("method"), "passes", 0)
        if cores() > 1 and not samples and any(encoder.has_graph for encoder in encoders):
            return overlapped_pipe(self, stream, batch_size)
        return super().pipe(stream, batch_size=batch_size)

    def parts(self) -> dict[str, bytes]:
        return {"model": self.model.to_bytes()}

    def load_parts(self, parts: dict[str, bytes]) -> None:
        """As Thinc's `from_bytes`, but each copy of the weights goes once the next is made."""
        message = srsly.msgpack_loads(parts.pop("model"))
        saved, message["shims"] = message["shims"], [[] for _ in message["shims"]]
        self.model.from_dict(message)
        for node, blobs in zip(self.model.walk(), saved, strict=True):
            for shim in node.shims[: len(blobs)]:
                shim.from_bytes(blobs.pop(0))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(_pack(self.labels, self.parts()))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(srsly.msgpack_loads(bytes_data).__getitem__, self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in _pack(self.labels, self.parts()).items():
            (Path(path) / name).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(lambda name: (Path(path) / name).read_bytes(), str(path))

    def _load(self, read: Callable[[str], bytes], source: str) -> Self:
        labels, parts = _unpack(read, source)
        self.set_labels(labels)
        self.load_parts(parts)
        return self


class FrozenPipe(StoredPipe):
    """One that `slpn adopt` fits, and that spaCy's training leaves alone."""

    is_trainable = False

    def initialize(self, *_: Any, **__: Any) -> None:
        pass

    def update(
        self, *_: Any, losses: dict[str, float] | None = None, **__: Any
    ) -> dict[str, float]:
        return losses or {}


def _pack(labels: Sequence[str], parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files to save, by name."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "labels": list(labels),
        "checksums": {name: zlib.crc32(data) for name, data in parts.items()},
    }
    return {MANIFEST: srsly.json_dumps(manifest, indent=2).encode(), **parts}


def _unpack(read: Callable[[str], bytes], source: str) -> tuple[list[str], dict[str, bytes]]:
    """The labels and the parts, once each is known to be whole."""
    name = MANIFEST
    try:
        manifest = srsly.json_loads(read(name))
        version = manifest["format_version"]
        if version <= FORMAT_VERSION:
            parts = {}
            for name, checksum in manifest["checksums"].items():
                parts[name] = read(name)
                if zlib.crc32(parts[name]) != checksum:
                    raise ValueError(name)
            return manifest["labels"], parts if version == FORMAT_VERSION else upgrade_parts(parts)
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        raise SlpnError(
            f"The saved pipeline is damaged: {name!r} in {source} is missing, cut short or "
            "changed. Copy, install or train the pipeline again."
        ) from None
    raise SlpnError(
        f"{source} has format version {version}, but this slpn-spacy reads up to version "
        f"{FORMAT_VERSION}. Upgrade slpn-spacy."
    )
