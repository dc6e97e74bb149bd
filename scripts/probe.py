"""Times one system in a process of its own: `python -m scripts.probe KIND FOLDER INPUTS`.

It prints one JSON object. Only the standard library is imported before the clock starts.
"""

import json
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Predict = Callable[[Any], Any]
"""From a text, or a list of texts, to each text's (start, end, label) triples."""


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, getrusage also counts the parent's peak.
        line = next(line for line in status.read_text().splitlines() if line.startswith("VmHWM"))
        return int(line.split()[1]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def load_spacy(folder: str, **overrides: Any) -> Predict:
    import spacy

    nlp = spacy.load(folder, config=overrides)

    def predict(texts: Any) -> Any:
        docs = [nlp(texts)] if isinstance(texts, str) else nlp.pipe(texts)
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]

    return predict


def load_on_gpu(folder: str) -> Predict:
    from slpn_spacy.components.loading import use_gpu

    use_gpu(0)
    predict = load_spacy(folder)
    predict([" ".join(["warm"] * size) for size in range(1, 200)])  # CUDA loads kernels lazily.
    return predict


def load_transformers(folder: str) -> Predict:
    import transformers

    tagger: Any = transformers.pipeline(
        "token-classification", folder, aggregation_strategy="average", stride=32
    )

    def predict(texts: Any) -> Any:
        found = [tagger(texts)] if isinstance(texts, str) else tagger(texts, batch_size=32)
        return [[(int(e["start"]), int(e["end"]), e["entity_group"]) for e in row] for row in found]

    return predict


def load_encoder_alone(folder: str) -> Predict:
    """Our encoder's int8 graph on word pieces that were cut beforehand: the ceiling."""
    import spacy

    from slpn_spacy.components.encoder import BLOCK_WORDS
    from slpn_spacy.text.words import Words

    nlp = spacy.load(folder)
    encoder = nlp.get_pipe("slpn_ner").model.get_ref("tok2vec").shims[0]  # type: ignore[attr-defined]
    cut: dict[Any, list[Any]] = {}

    def predict(texts: Any) -> None:
        key = (texts,) if isinstance(texts, str) else tuple(texts)
        if key not in cut:
            words = Words([nlp.make_doc(text) for text in key])
            cut[key] = [encoder.cutter(words.texts, b).ids for b in words.blocks(BLOCK_WORDS)]
        for windows in cut[key]:
            encoder.graphs[True](windows)

    return predict


LOADERS: dict[str, Callable[[str], Predict]] = {
    "spacy": load_spacy,
    "float32": lambda folder: load_spacy(
        folder, **{"components.slpn_ner.model.tok2vec.precision": "float32"}
    ),
    "gpu": load_on_gpu,
    "transformers": load_transformers,
    "encoder": load_encoder_alone,
}


def measure(kind: str, folder: str, inputs: dict[str, Sequence[str]]) -> dict[str, Any]:
    started = time.perf_counter()
    predict = LOADERS[kind](folder)
    predict("warm up")
    predict(["warm", "warm up"])
    result: dict[str, Any] = {"load_seconds": time.perf_counter() - started}
    for name, texts in inputs.items():
        calls = list(texts) if name == "one_query" else [texts]
        for call in calls if kind == "encoder" else ():
            predict(call)
        if name == "one_query":
            result[name] = 1000 * statistics.median(seconds(predict, text) for text in calls)
            continue
        started = time.perf_counter()
        entities = predict(texts)
        result[name] = sum(len(text.split()) for text in texts) / (time.perf_counter() - started)
        if name == "queries":
            result["entities"] = entities
    return {**result, "peak_megabytes": peak_megabytes()}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], sys.argv[2], json.loads(Path(sys.argv[3]).read_bytes()))))
