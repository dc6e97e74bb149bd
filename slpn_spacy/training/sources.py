"""The three kinds of model that `slpn adopt` takes, each as a pipeline that sets `doc.ents`."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..components.loading import load_pipeline
from ..components.scorer import SlpnScorer
from ..components.token_classifier import TokenClassifier
from ..data.docbin import blank_language
from ..errors import SlpnError
from ..text.tokenizer import TOKENIZER


def source_pipeline(source: str, lang: str) -> Language:
    """That of a file of predictions is empty."""
    path = Path(source)
    if (path / "config.cfg").is_file() or (not path.exists() and spacy.util.is_package(source)):
        nlp = load_pipeline(source)
        if any(isinstance(pipe, SlpnScorer) for _, pipe in nlp.components):
            raise SlpnError(
                f"{source} has been adopted already. Adopt the model that it came from, or fit it "
                "again with `slpn calibrate`."
            )
        return nlp
    nlp = spacy.blank(blank_language(lang).lang or lang, config={"nlp": {"tokenizer": TOKENIZER}})
    if not path.is_file():
        classifier = nlp.add_pipe("slpn_token_classifier", config={"checkpoint": source})
        assert isinstance(classifier, TokenClassifier)
        classifier.fetch()
    return nlp
