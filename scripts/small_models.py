"""Briefly trained pipelines, for the benchmarks that do not turn on accuracy."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from slpn_spacy.components.loading import save_pipeline
from slpn_spacy.data.records import Record
from slpn_spacy.training.loop import ENCODER, train_pipeline

from .runs import Run


def _trained(name: str, each: Run, parts: Sequence[Sequence[Record]], steps: int) -> Path:
    folder = Path("training/benchmark") / name
    if not folder.exists():
        save_pipeline(train_pipeline(each.config(), parts[0], parts[1], steps=steps), folder)
    return folder


def one_layer(ours: Run) -> Path:
    """It allocates like the full pipeline, in a fraction of the time."""
    train, dev, _ = ours.split
    each = replace(ours, overrides={f"{ENCODER}.layers": 1})
    return _trained("one-layer", each, (train[:2000], dev), 100)


def over_encoder(ours: Run, encoder: str) -> Path:
    train, dev, _ = ours.split
    settings = {"training.optimizer.learn_rate.peak": 1e-4, f"{ENCODER}.precision": "int8"}
    each = replace(ours, encoder=encoder, overrides=settings)
    return _trained(f"{Path(encoder).name}-ours", each, (train[:400], dev[:150]), 60)


def with_labels(ours: Run, count: int) -> Path:
    """Each entity's label is replaced by one of `count`, by a hash of its words."""

    def relabelled(record: Record) -> Record:
        hashes = (zlib.crc32(record.text[e.start : e.end].encode()) for e in record.entities)
        pairs = zip(record.entities, hashes, strict=True)
        return replace(record, entities=[e._replace(label=f"L{h % count}") for e, h in pairs])

    return _trained(f"{count}-labels", ours, [[*map(relabelled, p)] for p in ours.split[:2]], 400)
