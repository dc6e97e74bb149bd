"""A tiny encoder with random weights, so that the tests need no download, and small helpers."""

import json
import string
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets/sample/sample.conll"
METHODS = sorted(path.stem for path in (ROOT / "configs").glob("*.cfg"))
QUERY = "find me a thai place near the harbour"


def save_tiny_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted({line.split("\t")[0] for line in SAMPLE.read_text().splitlines() if line})
    characters = [prefix + c for prefix in ("", "##") for c in string.printable[:36]]
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *dict.fromkeys([".", *words, *characters]),
    ]
    BertTokenizer(
        vocab={piece: i for i, piece in enumerate(pieces)}, model_max_length=512
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 96}
    model = BertModel(BertConfig(vocab_size=len(pieces), hidden_size=48, **sizes))
    torch.nn.init.normal_(model.embeddings.word_embeddings.weight, std=0.1)
    model.save_pretrained(folder)
    return str(folder)


def tiny_config(method, encoder, **overrides):
    from slpn_spacy.training.loop import ENCODER, method_config

    settings = {f"{ENCODER}.name": encoder, "training.optimizer.learn_rate.peak": 0.002}
    return method_config(method, settings | overrides)


def scored(doc):
    """A Doc's entities and their scores, in a form that `same_scores` compares."""
    return [(e.text, e.label_, e._.confidence, e._.vacuity, e._.entropy) for e in doc.ents]


def same_scores(rows, tolerance=1e-4):
    return [pytest.approx(row, abs=tolerance) for row in rows]


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
