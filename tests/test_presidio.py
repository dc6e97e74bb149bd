import pytest
import spacy
from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
from presidio_analyzer.nlp_engine import NoOpNlpEngine

from slpn_spacy import SlpnError
from slpn_spacy.presidio import SlpnRecognizer

from .support import QUERY


def analyze(recognizer, **options):
    engine = NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}])
    analyzer = AnalyzerEngine(RecognizerRegistry([recognizer]), engine)
    results = sorted(analyzer.analyze(QUERY, "en", **options), key=lambda result: result.start)
    return [(QUERY[r.start : r.end], r.entity_type, r.score) for r in results]


def test_the_analyzer_gets_real_scores_under_presidios_names(model, nlp):
    thai, harbour = (pytest.approx(entity._.confidence) for entity in nlp(QUERY).ents)
    found = analyze(SlpnRecognizer(model), score_threshold=0.5)
    assert found == [("thai", "Cuisine", thai), ("near the harbour", "LOCATION", harbour)]
    assert analyze(SlpnRecognizer(nlp), entities=["LOCATION"], score_threshold=0.5) == found[1:]
    mapped = SlpnRecognizer(nlp, {"Cuisine": "NRP", "Location": None})
    assert analyze(mapped, score_threshold=0.5) == [("thai", "NRP", thai)]


def test_an_entity_with_no_score_is_not_lost(nlp):
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "PER", "pattern": "me"}])
    assert ("me", "PERSON", 0.5) in analyze(SlpnRecognizer(nlp))


def test_what_cannot_work_is_refused(nlp):
    with pytest.raises(SlpnError, match="'Cusine'"):
        SlpnRecognizer(nlp, {"Cusine": "NRP"})
    with pytest.raises(SlpnError, match="calibrated"):
        SlpnRecognizer(spacy.blank("en"))
