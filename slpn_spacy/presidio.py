"""A Presidio recogniser whose scores are calibrated confidences."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Span

from .components.given_spans import needs_given_spans
from .components.loading import components, load_pipeline
from .components.predict import known_labels
from .data.doc_scores import MISSED, span_score
from .errors import SlpnError

try:
    from presidio_analyzer import AnalysisExplanation, EntityRecognizer, RecognizerResult
except ImportError as error:
    raise ImportError(
        'This needs the presidio extra. In a clone: pip install ".[presidio]"'
    ) from error

_PRESIDIO_NAMES = {
    "PERSON": ("PER",),
    "LOCATION": ("LOC", "GPE"),
    "ORGANIZATION": ("ORG", "CORPORATION"),
    "DATE_TIME": ("DATE", "TIME"),
    "NRP": ("NORP",),
}
_USUAL_NAMES = {
    label: name for name, labels in _PRESIDIO_NAMES.items() for label in (name, *labels)
}
_UNSCORED = 0.5
"""Presidio drops a result with no score, and with it the chance to hide the entity."""


class SlpnRecognizer(EntityRecognizer):
    """Gives a pipeline's entities and its likely misses.

    model: A loaded pipeline, or its folder or package name.
    label_map: From its labels to Presidio's entity types, or to None to drop a label. Other
        labels get Presidio's usual name (PER is PERSON), or keep their own.
    """

    def __init__(
        self, model: str | Path | Language, label_map: Mapping[str, str | None] | None = None
    ) -> None:
        self.nlp = model if isinstance(model, Language) else load_pipeline(str(model))
        self._pipes = components(self.nlp)
        if not any(pipe.calibration for pipe in self._pipes) or needs_given_spans(self.nlp):
            raise SlpnError(
                "SlpnRecognizer needs a calibrated pipeline that finds its own entities. Make one "
                "with `slpn train` or `slpn adopt`."
            )
        labels, self._label_map = known_labels(self.nlp), dict(label_map or {})
        if strays := self._label_map.keys() - labels:
            raise SlpnError(
                f"label_map names {min(strays)!r}, but the labels are {sorted(labels)}."
            )
        types = sorted(filter(None, set(map(self._entity_type, labels))))
        super().__init__(types, supported_language=self.nlp.lang or "en")

    def load(self) -> None:
        """The pipeline is loaded first, since its labels are the supported entities."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[Any]:
        doc = self.nlp(text)
        missed = [span for pipe in self._pipes for span in doc.spans.get(pipe.group(MISSED), ())]
        typed = ((span, self._entity_type(span.label_)) for span in (*doc.ents, *missed))
        return [self._result(span, kind) for span, kind in typed if kind and kind in entities]

    def _entity_type(self, label: str) -> str | None:
        return self._label_map.get(label, _USUAL_NAMES.get(label.upper(), label))

    def _result(self, span: Span, entity_type: str) -> RecognizerResult:
        confidence = span_score("confidence", span)
        score = _UNSCORED if confidence is None else confidence
        reason = (
            f"Tagged {span.label_}, with {'no' if confidence is None else 'a calibrated'} score"
        )
        explanation = AnalysisExplanation(type(self).__name__, score, textual_explanation=reason)
        return RecognizerResult(entity_type, span.start_char, span.end_char, score, explanation)
